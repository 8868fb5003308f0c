"""`tarry runs`: its options. The rest is imported only when it runs."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tarry.cli.options import AsJson, DataDir, load_settings

if TYPE_CHECKING:
    from pydantic import BaseModel

    from tarry.client import Client

WorkflowId = Annotated[str, typer.Argument(help="Such as turn/ID. A turn's own id works too.")]

runs = typer.Typer(help="Inspect, stop and retry runs, as an operator.", no_args_is_help=True)


@runs.command("list")
def list_runs(
    tenant: Annotated[str | None, typer.Option(help="A tenant's id.")] = None,
    agent: Annotated[str | None, typer.Option(help="An agent's id.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="chat, subagent, lane, task, automation or report.")
    ] = None,
    status: Annotated[
        Literal["queued", "running", "waiting", "completed", "stopped", "failed", "stuck"] | None,
        typer.Option("--status", "--state"),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 50,
    cursor: Annotated[str | None, typer.Option(help="Go on where an earlier list ended.")] = None,
    as_json: AsJson = False,
    data_dir: DataDir = None,
) -> None:
    """List the runs of every tenant, newest first."""
    from tarry.cli.runs_screen import draw_list
    from tarry.domain.base import Page
    from tarry.domain.operations import RunSummary

    async def fetch(client: Client) -> Page[RunSummary]:
        if status != "stuck":
            return await client.runs(
                tenant_id=tenant, agent_id=agent, kind=kind, status=status, cursor=cursor, limit=limit
            )
        stuck = [
            run
            for run in (await client.overview()).stuck
            if tenant in (None, run.tenant.id) and agent in (None, run.agent.id) and kind in (None, run.kind)
        ]
        return Page(items=stuck[:limit])

    _show(fetch, draw_list, as_json, data_dir)


@runs.command()
def show(workflow_id: WorkflowId, as_json: AsJson = False, data_dir: DataDir = None) -> None:
    """Show a run's timeline, what it waits for, its failures and Temporal's history."""
    from tarry.cli.runs_screen import draw_detail

    _show(lambda client: client.run(workflow_id), draw_detail, as_json, data_dir)


@runs.command()
def stop(workflow_id: WorkflowId, as_json: AsJson = False, data_dir: DataDir = None) -> None:
    """Stop a run and its subagents."""
    from tarry.cli.runs_screen import draw_outcome

    _show(lambda client: client.stop_run(workflow_id), draw_outcome, as_json, data_dir)


@runs.command()
def retry(workflow_id: WorkflowId, as_json: AsJson = False, data_dir: DataDir = None) -> None:
    """Carry a failed run on as its author, or wake one that is under way."""
    from tarry.cli.runs_screen import draw_outcome

    _show(lambda client: client.retry_run(workflow_id), draw_outcome, as_json, data_dir)


def _show[M: BaseModel](
    fetch: Callable[[Client], Awaitable[M]], draw: Callable[[M], None], as_json: bool, data_dir: DataDir
) -> None:
    import asyncio

    from tarry.client import Client

    async def ask() -> M:
        async with Client.find(load_settings(data_dir=data_dir)) as client:
            return await fetch(client)

    result = asyncio.run(ask())
    if as_json:
        print(result.model_dump_json())
    else:
        draw(result)
