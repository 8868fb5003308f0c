"""Follows the event log. The page, the CLI and every protocol adapter read through here."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from functools import partial
from typing import Any

from fastapi import Request
from fastapi.responses import StreamingResponse

from tarry.api.routing import services_of
from tarry.domain.errors import TarryError
from tarry.domain.people import Caller
from tarry.store.accounts import credentials
from tarry.store.chat import access, events
from tarry.store.chat.events import Logged
from tarry.store.chat.messages import Accepted
from tarry.store.db.bus import access_topic, conversation_topic, feed_topic
from tarry.store.db.transaction import Tx

Batches = AsyncGenerator[list[Logged]]
"""An empty batch is a keep-alive."""
_KEEP_ALIVE_SECONDS = 15
_TRUSTED_SECONDS = 15
"""No event is sent on an older check of access, because nothing announces that a credential expired."""
_UNREAD_SECONDS = 120
"""A stream without news reads the store this seldom, so that open pages cost the database little."""
_EVENT = {"schema": {"type": "string"}, "itemSchema": {"$ref": "#/components/schemas/Event"}}
EVENT_STREAM: dict[str, Any] = {"description": "Server-sent events", "content": {"text/event-stream": _EVENT}}


def follow_conversation(request: Request, caller: Caller, conversation_id: str, after: int) -> Batches:
    def admit(tx: Tx) -> None:
        access.conversation(tx, credentials.renew(tx, caller), conversation_id)

    topic = conversation_topic(conversation_id)
    return _follow(request, caller, topic, events.in_conversation, conversation_id, after, admit)


def follow_feed(request: Request, caller: Caller, after: int) -> Batches:
    def admit(tx: Tx) -> None:
        credentials.renew(tx, caller)

    fetch = partial(events.in_feed, tenant_id=caller.tenant_id if caller.confined else None)
    return _follow(request, caller, feed_topic(caller.user_id), fetch, caller.user_id, after, admit)


async def follow_turn(request: Request, caller: Caller, accepted: Accepted) -> Batches:
    """One turn's events, up to its last."""
    async with aclosing(
        follow_conversation(request, caller, accepted.conversation_id, accepted.cursor)
    ) as log:
        async for batch in log:
            own = []
            for event in batch:
                if event.turn_id == accepted.turn_id:
                    own.append(event)
                    if event.type in ("turn.ended", "turn.removed"):
                        yield own
                        return
            yield own


async def _follow(
    request: Request,
    caller: Caller,
    topic: str,
    fetch: Callable[[Tx, str, int], list[Logged]],
    subject: str,
    after: int,
    admit: Callable[[Tx], None],
) -> Batches:
    """Ends when access is lost or the server stops. It holds no database connection while it waits."""
    db, loop = services_of(request).db, asyncio.get_running_loop()
    rights = access_topic(caller.user_id)
    with db.bus.subscribe(topic, rights) as woken, db.bus.subscribe(rights) as rights_changed:
        timer = None
        try:
            due = checked = -math.inf
            while not request.app.state.closing:
                handed = events.after_cursor(woken.take(), after)
                moment = time.monotonic()
                is_due, batch = moment >= due, []
                must_read = handed is None or moment >= checked + _UNREAD_SECONDS
                if must_read or handed:
                    if rights_changed.is_set() or moment >= checked + _TRUSTED_SECONDS:
                        rights_changed.clear()
                        checked = moment
                        await db.glance(admit)
                    batch = await db.glance(fetch, subject, after) if must_read else handed or []
                if batch or is_due:
                    yield batch
                if is_due:
                    due = time.monotonic() + _KEEP_ALIVE_SECONDS
                    timer = loop.call_later(_KEEP_ALIVE_SECONDS + 0.01, woken.set)
                if batch:
                    after = batch[-1].cursor
                    if batch[-1].type == "conversation.deleted" and topic != feed_topic(caller.user_id):
                        return
                if len(batch) < events.BATCH:
                    await woken.wait()
                else:
                    woken.tell()
                    await asyncio.sleep(0)
        except TarryError:
            return
        finally:
            if timer:
                timer.cancel()


class EventStream(StreamingResponse):
    media_type = "text/event-stream"

    def __init__(self, content: AsyncIterator[str], status_code: int = 200) -> None:
        super().__init__(
            content, status_code, {"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"}
        )


async def as_sse(batches: Batches) -> AsyncIterator[str]:
    async with aclosing(batches):
        async for batch in batches:
            frames = [f"id: {each.cursor}\nevent: {each.type}\ndata: {each.data}\n\n" for each in batch]
            yield "".join(frames) or ": keep-alive\n\n"
