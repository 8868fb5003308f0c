"""Draws a turn. Finished blocks scroll away like any output; only the block being written is redrawn."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.segment import Segment, SegmentLines
from rich.spinner import Spinner
from rich.text import Text

from tarry.domain import events
from tarry.domain.text import shorten
from tarry.domain.turns import OPEN_CALL, Call, Notice, Turn

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Control characters drive a terminal, and the direction overrides make text read as something else.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Past this, a block that is still being written is shown as plain text, so that a frame stays cheap.
_MAX_LIVE_CHARACTERS = 6000
_MARKS = {"completed": ("✓", "green"), "failed": ("✗", "red"), "unknown": ("?", "yellow")}


def visible(text: str) -> str:
    """Text from a model, tool or server, with what a terminal would obey spelt out instead."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


@cache
def _parser() -> MarkdownIt:
    """Markdown is slow to import, and an answer that goes to a pipe needs none."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def markdown(text: str) -> RenderableType:
    """HTML is shown as text, and each link with its address."""
    from rich.markdown import Markdown

    rendered = Markdown("", code_theme="ansi_dark", hyperlinks=False)
    rendered.parsed = _parser().parse(visible(text))
    return rendered


class _LastLines:
    """What has scrolled off the top of the screen cannot be redrawn."""

    def __init__(self, content: RenderableType) -> None:
        self._content = content

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in console.render_lines(self._content, options, pad=False)[-max(1, console.height - 2) :]:
            yield from (*line, Segment.line())


class TurnScreen:
    """With `show_text` off, only progress is drawn, and the caller prints the answer."""

    def __init__(self, console: Console, show_text: bool) -> None:
        self._console, self._show_text = console, show_text
        self._live = Live(console=console, auto_refresh=False, transient=True)
        self._spinner = Spinner("dots", style="cyan")
        self._unprinted: list[str] = []
        self._step, self._step_was_printed = -1, False
        self._parsed_length = 0
        self._thinking = ""
        self._open_calls: dict[str, Call] = {}
        self._printed: set[str] = set()
        self._downloads: list[Notice] = []
        self._needs_gap = False

    @contextmanager
    def live(self) -> Iterator[None]:
        if self._console.is_terminal:
            self._live.start()
        try:
            yield
        finally:
            self._print_text()
            self._live.update("")
            if self._console.is_terminal:
                self._live.stop()

    def replay(self, turn: Turn) -> None:
        """Draw what a turn has done so far."""
        for step in turn.steps:
            self._add_text(step.index, step.text)
            for call in turn.calls:
                if call.step == step.index:
                    self._show_call(call)
        self._show_notices(turn.notices)

    def apply(self, event: events.Event) -> None:
        match event:
            case events.TextDelta():
                self._add_text(event.step, event.text)
            case events.ThinkingDelta():
                self._thinking = (self._thinking + event.text)[-200:]
            case events.TextReset():
                self._unprinted.clear()
                self._thinking, self._parsed_length = "", 0
                if self._step_was_printed and event.step == self._step:
                    self._print_line(Text("The reply above was withdrawn, and starts again.", "yellow"))
                    self._step_was_printed = False
            case events.CallUpdated():
                self._show_call(event.call)
            case events.TurnUpdated() | events.TurnEnded():
                self._show_notices(event.notices)

    def refresh(self) -> None:
        if not self._console.is_terminal:
            return
        tail = self._print_finished_blocks()
        rows: list[RenderableType] = []
        if tail.strip():
            long = len(tail) > _MAX_LIVE_CHARACTERS
            rows += [Text()] * self._needs_gap
            rows.append(plain(tail[-_MAX_LIVE_CHARACTERS:]) if long else markdown(tail))
        rows += map(_call_line, self._open_calls.values())
        rows += (plain(f"{_bar(each.progress or 0)} {each.text}", "cyan") for each in self._downloads)
        thought = " ".join(self._thinking.split())[-max(10, self._console.width - 16) :]
        self._spinner.update(text=plain(f"Thinking: {thought}" if thought else "Ctrl-C stops", "dim"))
        self._live.update(_LastLines(Group(*rows, self._spinner)), refresh=True)

    def finish(self, turn: Turn) -> None:
        self._print_text()
        found = [step.sources for step in turn.steps] + [call.sources for call in turn.calls]
        sources = {source.url: source for each in found for source in each}
        for source in sources.values():
            self._print_line(plain(f"↗ {shorten(source.title, 80)} {source.url}", "dim"))
        if turn.status == "failed":
            self._print_line(plain(turn.error or "The turn failed.", "red"))
        elif turn.status == "stopped":
            self._print_line(Text("Stopped.", "yellow"))
        elif turn.limit:
            self._print_line(Text(f"It reached its {turn.limit} limit. Say Continue to go on.", "yellow"))
        if turn.usage.tokens and self._console.is_terminal:
            cost = f" · ${turn.usage.cost:.4f}" if turn.usage.cost else ""
            self._print_line(Text(f"{turn.usage.tokens:,} tokens{cost}", "dim"))

    def _add_text(self, step: int, text: str) -> None:
        if step != self._step:
            self._print_text()
            self._step, self._step_was_printed = step, False
        self._thinking = ""
        if self._show_text:
            self._unprinted.append(text)

    def _print_finished_blocks(self) -> str:
        """Print all but the last block, and return that."""
        text = "".join(self._unprinted)
        # A long block is parsed again only once it has grown by a quarter, which keeps the total linear.
        if len(text) < _MAX_LIVE_CHARACTERS or len(text) > self._parsed_length * 1.25:
            # A half-written line can look like a new block, as `2` does before it becomes `2.`.
            lines = re.split(r"\r\n?|\n", text)
            tokens = _parser().parse("\n".join(lines[:-1]))
            starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
            if len(starts) > 1:
                self._unprinted = ["\n".join(lines[: starts[-1]])]
                self._print_text()
                text = "\n".join(lines[starts[-1] :])
            self._parsed_length = len(text)
        self._unprinted = [text]
        return text

    def _print_text(self) -> None:
        text, self._unprinted, self._parsed_length = "".join(self._unprinted), [], 0
        if text.strip():
            self._live.update("")
            lines = self._console.render_lines(markdown(text), pad=False)
            # rich puts a blank line before some kinds of block and not before others.
            opens_with_gap = bool(lines) and not any(segment.text for segment in lines[0])
            drawn = SegmentLines(lines, new_lines=True)
            self._console.print(Group(*[Text()] * (self._needs_gap and not opens_with_gap), drawn))
            self._step_was_printed = self._needs_gap = True

    def _print_line(self, line: Text) -> None:
        self._console.print(line)
        self._needs_gap = True

    def _show_call(self, call: Call) -> None:
        self._print_text()
        self._thinking = ""
        if call.status in OPEN_CALL:
            self._open_calls[call.id] = call
        elif call.id not in self._printed:
            self._open_calls.pop(call.id, None)
            self._printed.add(call.id)
            self._print_line(_call_line(call))
            for artifact in call.artifacts:
                self._print_line(plain(f"  Saved {artifact.title}", "dim"))

    def _show_notices(self, notices: list[Notice]) -> None:
        self._downloads = [notice for notice in notices if notice.progress is not None]
        for notice in notices:
            if notice.progress is None and notice.text and notice.text not in self._printed:
                self._printed.add(notice.text)
                self._print_line(plain(notice.text, "yellow" if notice.warning else "dim"))


def _call_line(call: Call) -> Text:
    mark, colour = _MARKS.get(call.status, ("•", "cyan") if call.status in OPEN_CALL else ("-", "yellow"))
    arguments = " ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items()
    )
    line = Text.assemble((f"{mark} ", colour), plain(shorten(call.title, 60), "bold"))
    details = [shorten(arguments, 70), shorten(call.child.activity, 40) if call.child else ""]
    if call.status != "completed":
        details.append(call.status)
    elif call.duration_ms is not None:
        details.append(
            f"{call.duration_ms} ms" if call.duration_ms < 1000 else f"{call.duration_ms / 1000:.1f} s"
        )
    line.append(plain("".join(f" · {detail}" for detail in details if detail), "dim"))
    if call.error and call.status in ("failed", "unknown"):
        line.append(plain(f"\n  {shorten(call.error, 300)}", colour))
    return line


def _bar(share: float) -> str:
    return ("█" * round(share * 20)).ljust(20, "░")
