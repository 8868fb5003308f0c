"""Draws runs as plain columns. No line is cut, so an id can be copied or piped."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from rich.cells import cell_len, set_cell_size

from tarry.cli.chat_screen import visible
from tarry.domain.base import Page, now
from tarry.domain.operations import Execution, RunDetail, RunSpan, RunSummary


def columns(rows: Sequence[Sequence[str]]) -> None:
    cells = [[visible(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(set_cell_size, row, widths, strict=True)).rstrip())


def draw_list(page: Page[RunSummary]) -> None:
    if not page.items:
        return print("No runs match.")
    header = ("WORKFLOW", "KIND", "STATE", "TENANT", "AGENT", "STEPS", "CREATED", "TOOK")
    rows = [
        (
            *(run.workflow_id, run.kind, _state(run), run.tenant.name, run.agent.name),
            *(str(run.steps), _time(run.created_at), _took(run)),
        )
        for run in page.items
    ]
    columns([header, *rows])
    if page.next_cursor:
        print(f"\nFor more, add --cursor {page.next_cursor}")
    return None


def draw_outcome(run: RunSummary) -> None:
    print(f"{run.workflow_id} is {_state(run)}.")


def draw_detail(detail: RunDetail) -> None:
    facts = [("Workflow", detail.workflow_id)]
    if run := detail.run:
        facts += [("State", _state(run)), ("Kind", run.kind)]
        owners = {"Tenant": run.tenant, "Agent": run.agent, "Author": run.author}
        facts += [(label, f"{each.name} ({each.id})") for label, each in owners.items()]
        facts.append(("Created", _time(run.created_at)))
        for wait in run.waits:
            until = f"until {_time(wait.until)}" if wait.until else "with no deadline"
            facts.append(("Waits for", f"{wait.what}, since {_time(wait.since)}, {until}"))
    if detail.failure:
        facts.append(("Ended with", detail.failure))
    columns(facts)
    if detail.timeline:
        print("\nTimeline")
        start = min((span.started_at for span in detail.timeline if span.started_at), default=now())
        columns([_line(span, start) for span in detail.timeline])
    print("\nTemporal")
    if detail.execution:
        _draw_execution(detail.execution)
    else:
        print(f"  {detail.execution_problem}")


def _line(span: RunSpan, start: datetime) -> tuple[str, ...]:
    notes = [
        span.workflow_id if span.depth or ":" in span.label else None,
        span.attempts > 1 and f"{span.attempts} attempts",
        span.failures and f"{span.failures} failed at the model",
        span.usage and span.usage.tokens and f"{span.usage.tokens:,} tokens",
    ]
    offset = f"+{_duration(span.started_at - start)}" if span.started_at else ""
    label = "  " * (span.depth + 1) + span.label
    return label, span.status, offset, _took(span), ", ".join(str(note) for note in notes if note)


def _draw_execution(execution: Execution) -> None:
    facts = [("  Run", f"{execution.run_id}, {execution.status}")]
    for label, value in (("  Parent", execution.parent_workflow_id), ("  UI", execution.ui_url)):
        facts += [(label, value)] if value else []
    for each in execution.pending:
        failure = f", after {each.last_failure}" if each.last_failure else ""
        due = f", next at {_time(each.next_attempt_at)}" if each.next_attempt_at else ""
        facts.append(("  Pending", f"{each.name}, {each.state}, attempt {each.attempt}{failure}{due}"))
    columns(facts)
    print("\nHistory")
    columns([(f"{each.id:>4}", _time(each.time), each.type, each.detail) for each in execution.history])


def _state(run: RunSummary) -> str:
    waits = ", ".join(dict.fromkeys(wait.what for wait in run.waits if wait.what != "queue"))
    return run.status + (f" ({waits})" if waits else "") + (", stuck" if run.stuck else "")


def _time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def _took(timed: RunSummary | RunSpan) -> str:
    return _duration((timed.ended_at or now()) - timed.started_at) if timed.started_at else ""


def _duration(time: timedelta) -> str:
    seconds = time.total_seconds()
    return f"{seconds:.2f}s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
