"""One turn's typed events, for a protocol whose exchange ends when the turn ends or needs a person."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import Request
from pydantic import TypeAdapter

from tarry.api.routing import services_of
from tarry.api.streams import follow_conversation
from tarry.domain.errors import Unavailable
from tarry.domain.events import Event
from tarry.domain.interrupts import Interrupt
from tarry.domain.people import Caller
from tarry.domain.turns import Turn
from tarry.store.chat import exchanges, snapshots
from tarry.store.chat.messages import Accepted

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class Exchange:
    def __init__(self, request: Request, caller: Caller, accepted: Accepted) -> None:
        self._request, self._caller, self._db = request, caller, services_of(request).db
        self.conversation_id, self.turn_id, self.cursor = (
            accepted.conversation_id,
            accepted.turn_id,
            accepted.cursor,
        )

    async def events(self) -> AsyncGenerator[Event | None]:
        """None is a keep-alive. Raises Unavailable if the stream is cut before the turn rests."""
        following = follow_conversation(self._request, self._caller, self.conversation_id, self.cursor)
        async with aclosing(following) as batches:
            async for batch in batches:
                if not batch:
                    yield None
                for logged in batch:
                    self.cursor = logged.cursor
                    if logged.turn_id == self.turn_id:
                        yield _EVENT.validate_json(logged.data)
                        if logged.type in ("turn.ended", "turn.removed"):
                            return
                only_text = batch and all(logged.type.endswith(".delta") for logged in batch)
                if not only_text and await self._db.read(exchanges.rests_at, self.turn_id) == self.cursor:
                    return
        raise Unavailable(
            f"The stream was cut, but turn {self.turn_id} goes on. Ask again.", code="stream_cut"
        )

    async def rest(self) -> Turn:
        """Wait until the turn has ended or needs a person."""
        async for _ in self.events():
            pass
        return await self.turn()

    async def turn(self) -> Turn:
        return await self._db.read(snapshots.turn, self._caller, self.turn_id)


def pending(turn: Turn) -> list[Interrupt]:
    return [card for card in turn.interrupts if card.status == "pending"]


def why_unanswered(turn: Turn) -> str:
    return turn.error or "The turn was stopped."


def describe(card: Interrupt) -> str:
    where = f" on {card.connector}" if card.connector else ""
    return f"{card.kind.capitalize()}: {card.title}{where} ({card.tenant_name})"
