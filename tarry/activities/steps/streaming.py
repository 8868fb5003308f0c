"""Carries a reply into the event log as it comes: the first words at once, then about every 50 ms."""

import asyncio
from collections.abc import Awaitable, Coroutine
from typing import Any

from tarry.domain.prompts import ModelError
from tarry.domain.turns import Notice
from tarry.store.chat import steps
from tarry.store.db.database import Database, DatabaseDown
from tarry.store.db.transaction import Tx

_INTERVAL = 0.05
_PIECES_PER_COMMIT = 256
_LONGEST_REPLY = 4_000_000


class Scribe:
    """Writes for all the streams of a process. The pieces that arrive during one commit share the next."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._next: tuple[list[steps.Piece], asyncio.Task[set[str]]] | None = None
        self._writing = asyncio.Lock()

    async def write(self, piece: steps.Piece) -> None:
        if self._next is None or len(self._next[0]) >= _PIECES_PER_COMMIT:
            batch: list[steps.Piece] = []
            self._next = (batch, asyncio.create_task(self._commit(batch)))
        batch, committing = self._next
        batch.append(piece)
        try:
            writers = await asyncio.shield(committing)
        except DatabaseDown:
            raise
        except Exception:  # nothing was saved, and the fault may be another stream's
            writers = await self._db.write(steps.append_claimed, [piece])
        if piece.claim.writer not in writers:
            raise steps.Superseded

    async def _commit(self, batch: list[steps.Piece]) -> set[str]:
        async with self._writing:
            if self._next and self._next[0] is batch:
                self._next = None
            return await self._db.write(_append_shared, batch)


def _append_shared(tx: Tx, batch: list[steps.Piece]) -> set[str]:
    tx.fail_rather_than_wait()  # every stream would wait with it
    return steps.append_claimed(tx, batch)


class Collected:
    """A sink that only keeps what it is given."""

    def __init__(self) -> None:
        self._text: list[str] = []
        self._thinking: list[str] = []

    def text(self, text: str) -> None:
        self._text.append(text)

    def thinking(self, text: str) -> None:
        self._thinking.append(text)

    def notice(self, key: str, text: str, *, progress: float | None = None, warning: bool = False) -> None:
        pass

    @property
    def whole_text(self) -> str:
        return "".join(self._text)

    @property
    def whole_thinking(self) -> str:
        return "".join(self._thinking)


class Stream(Collected):
    def __init__(self, scribe: Scribe, claim: steps.Claim, *, follows_text: bool) -> None:
        super().__init__()
        self._scribe, self._claim = scribe, claim
        self._lead = "\n\n" if follows_text else ""
        self._sent_text = self._sent_thinking = 0
        self._notices: dict[str, Notice] = {}
        self._changed = asyncio.Event()

    def text(self, text: str) -> None:
        if text:
            self._text.append(text if self._text else self._lead + text)
            self._changed.set()

    def thinking(self, text: str) -> None:
        self._thinking.append(text)
        self._changed.set()

    def notice(self, key: str, text: str, *, progress: float | None = None, warning: bool = False) -> None:
        self._notices[key] = Notice(key=key, text=text, progress=progress, warning=warning)
        self._changed.set()

    def take(self) -> steps.Piece:
        """What has not been written yet."""
        text, thinking = (
            "".join(self._text[self._sent_text :]),
            "".join(self._thinking[self._sent_thinking :]),
        )
        notices, self._notices = list(self._notices.values()), {}
        self._sent_text, self._sent_thinking = len(self._text), len(self._thinking)
        return steps.Piece(self._claim, text, thinking, notices)

    async def relay[T](self, claiming: Awaitable[object], replying: Coroutine[Any, Any, T]) -> T:
        """The request goes out while the claim is being committed. The caller writes the last words."""
        reply = asyncio.create_task(replying)
        reply.add_done_callback(lambda _: self._changed.set())
        size = 0
        try:
            await claiming
            while await self._changed.wait() and not (reply.done() and (self._sent_text or not self._text)):
                self._changed.clear()
                await self._scribe.write(piece := self.take())
                size += len(piece.text) + len(piece.thinking)
                if size > _LONGEST_REPLY:
                    raise ModelError(f"The reply ran past {_LONGEST_REPLY:,} characters.", "permanent")
                if (await asyncio.wait([reply], timeout=_INTERVAL))[0]:
                    break
            return reply.result()
        finally:
            if not reply.cancel() and not reply.cancelled():
                reply.exception()
