"""What surrounds an activity: a heartbeat, errors that carry no content, and a direct line for Stop."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from temporalio import activity
from temporalio.client import AsyncActivityCancelledError
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError

from tarry.domain.base import now
from tarry.domain.errors import Unavailable
from tarry.domain.turns import ACTIVE
from tarry.store.chat.progress import TurnOver
from tarry.store.chat.tables import turns
from tarry.store.db.bus import ended_topic
from tarry.store.db.database import Database

log = logging.getLogger(__name__)
_ATTEMPTS_AT_A_FAULT = 3


def try_again(reason: str, seconds: float | None = None) -> ApplicationError:
    """An expected failure, which Temporal retries without logging it."""
    delay = timedelta(seconds=seconds) if seconds else None
    return ApplicationError(
        reason, type="Passing", next_retry_delay=delay, category=ApplicationErrorCategory.BENIGN
    )


@asynccontextmanager
async def attempt(db: Database, turn_id: str | None = None) -> AsyncIterator[None]:
    """`turn_id` goes on what is logged."""
    info, loop = activity.info(), asyncio.get_running_loop()
    # A run keeps the timeout that it began with, whatever this process is set to.
    timeout = info.heartbeat_timeout or timedelta(seconds=db.settings.heartbeat_timeout)
    interval = timeout.total_seconds() / 4
    if now() - info.started_time > timeout / 2:
        await _confirm(info, timeout)
    timer: asyncio.TimerHandle

    def beat() -> None:
        nonlocal timer
        activity.heartbeat()
        timer = loop.call_later(interval, beat)

    timer = loop.call_later(interval, beat)
    try:
        yield
    except TurnOver, ApplicationError:
        raise
    except Unavailable as error:
        log.warning("%s Trying again.", error.message, extra={"turn_id": turn_id})
        raise try_again(error.code) from None
    except Exception as error:
        log.exception("An activity failed", extra={"turn_id": turn_id})
        final = info.attempt >= _ATTEMPTS_AT_A_FAULT
        raise ApplicationError(
            "See the worker's log.", type=type(error).__name__, non_retryable=final
        ) from None
    finally:
        timer.cancel()


async def _confirm(info: activity.Info, timeout: timedelta) -> None:
    """In a busy worker an activity can wait in the SDK's queue until Temporal has given up on it.

    Work begun then would be cut off at its first heartbeat, and keep the next ones waiting as long.
    """
    handle = activity.client().get_async_activity_handle(task_token=info.task_token)
    try:
        await handle.heartbeat(rpc_timeout=timeout)
    except RPCError, AsyncActivityCancelledError:
        raise try_again("too_late") from None


@asynccontextmanager
async def until_stopped(db: Database, turn_id: str) -> AsyncIterator[None]:
    """Raises TurnOver as soon as the turn is stopped. Temporal's own cancellation waits for a heartbeat."""

    async def watch() -> None:
        while await woken.wait():
            woken.clear()
            with suppress(Unavailable):  # reconnecting wakes every reader again
                turn = await db.read(turns.get, turn_id)
                if turn is None or turn.status not in ACTIVE:
                    return scope.reschedule(0)
        return None

    try:
        async with asyncio.timeout(None) as scope:
            with db.bus.subscribe(ended_topic(turn_id)) as woken:
                watcher = asyncio.create_task(watch())
                try:
                    yield
                finally:
                    watcher.cancel()
    except TimeoutError:
        if scope.expired():
            raise TurnOver from None
        raise
