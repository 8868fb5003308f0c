"""The line for a database's connections. A long one is no outage for as long as it moves."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tarry.store.db.database import DatabaseDown


class Line:
    def __init__(self, places: int, patience_seconds: float) -> None:
        self._places, self._patience = asyncio.Semaphore(places), patience_seconds
        self._loop = asyncio.get_running_loop()
        self._waiting, self._moved = 0, self._loop.time()
        self.is_empty = asyncio.Event()
        self.is_empty.set()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        await (self._wait() if self._places.locked() else self._places.acquire())
        try:
            yield
        except DatabaseDown:
            raise  # behind connections that only time out, the line would creep on for hours
        except Exception:
            self._moved = self._loop.time()
            raise
        else:
            self._moved = self._loop.time()
        finally:
            self._places.release()

    async def _wait(self) -> None:
        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            if (left := self._moved + self._patience - self._loop.time()) > 0:
                timer = self._loop.call_later(left, check)
            else:
                scope.reschedule(0)

        timer = self._loop.call_later(self._patience, check)
        self._waiting += 1
        self.is_empty.clear()
        try:
            async with asyncio.timeout(None) as scope:
                await self._places.acquire()
        except TimeoutError:
            raise DatabaseDown(f"The database has finished nothing for {self._patience:g} s.") from None
        finally:
            timer.cancel()
            self._waiting -= 1
            if not self._waiting:
                self.is_empty.set()
