"""SQLite. Statements take microseconds and run on the event loop; only waiting for the disk does not.

One connection writes. Whatever queues up during a commit goes into the next one, each write under
its own savepoint, so many conversations share one fsync.
"""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa

from tarry.config import Settings
from tarry.store.db.database import Database, DatabaseDown, Work
from tarry.store.db.schema import migrate
from tarry.store.db.transaction import Tx
from tarry.store.db.vault import Vault

_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "cache_size=-8000")
_MAX_BATCH = 64
_Queued = tuple[Work, "asyncio.Future[Any]"]


class SqliteDatabase(Database):
    def __init__(self, settings: Settings, vault: Vault, path: Path) -> None:
        super().__init__(settings, vault)
        self._path = path
        self._engine = sa.create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=sa.QueuePool,
            max_overflow=-1,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
        )
        self._writer, self._reader = self._engine.connect(), self._engine.connect()
        self._disk = ThreadPoolExecutor(1, "commit")
        self._queue: list[_Queued] = []
        self._draining: asyncio.Task[None] | None = None

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, timeout=10, check_same_thread=False, cached_statements=512)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    async def start(self) -> None:
        await self._write(lambda tx: migrate(tx.connection))

    async def close(self) -> None:
        if self._draining:
            await self._draining
        self._reader.close()
        self._writer.close()
        self._engine.dispose()
        self._disk.shutdown()

    async def until_caught_up(self) -> None:
        """Reads never wait, and the writes that do all join the next commit."""

    async def _read(self, work: Work) -> Any:
        return self._view(self._reader, work)

    _glance = _read

    async def _scan(self, work: Work) -> Any:
        def run() -> Any:
            with self._engine.connect() as connection:
                return self._view(connection, work)

        return await asyncio.to_thread(run)

    def _view(self, connection: sa.Connection, work: Work) -> Any:
        driver = _driver(connection)
        driver.execute("BEGIN")
        try:
            return work(self._begin(connection))
        finally:
            driver.rollback()

    async def _write(self, work: Work) -> Any:
        result = asyncio.get_running_loop().create_future()
        self._queue.append((work, result))
        if not self._draining:
            self._draining = asyncio.create_task(self._drain())
        return await result

    async def _drain(self) -> None:
        while self._queue:
            batch, self._queue = self._queue[:_MAX_BATCH], self._queue[_MAX_BATCH:]
            try:
                await self._commit(batch)
            except (sqlite3.Error, sa.exc.OperationalError) as error:
                _driver(self._writer).rollback()
                cause = getattr(error, "orig", error)
                for _, result in batch:
                    if not result.done():
                        result.set_exception(DatabaseDown(f"Nothing was saved: {cause}."))
        self._draining = None

    async def _commit(self, batch: list[_Queued]) -> None:
        driver = _driver(self._writer)
        driver.execute("BEGIN IMMEDIATE")
        outcomes = [self._attempt(driver, work) for work, _ in batch]
        await asyncio.get_running_loop().run_in_executor(self._disk, driver.commit)
        for (_, result), (tx, value) in zip(batch, outcomes, strict=True):
            if tx:
                self._committed(tx)
            if not result.done():
                (result.set_result if tx else result.set_exception)(value)

    def _attempt(self, driver: sqlite3.Connection, work: Work) -> tuple[Tx | None, Any]:
        """The transaction and its result, or None and the error that undid it."""
        tx = self._begin(self._writer)
        driver.execute("SAVEPOINT one")
        try:
            value = work(tx)
            tx.finish()
        except Exception as error:
            if not driver.in_transaction:  # a full disk ends the whole transaction
                raise
            driver.execute("ROLLBACK TO one")
            driver.execute("RELEASE one")
            if isinstance(error, sa.exc.OperationalError) and "full" in str(error.orig):
                return None, DatabaseDown(f"Nothing was saved: {error.orig}.")
            return None, error
        driver.execute("RELEASE one")
        return tx, value


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)
