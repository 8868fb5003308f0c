"""PostgreSQL, shared by any number of processes. LISTEN and NOTIFY wake the others' readers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import asyncpg
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from tarry.config import Settings
from tarry.domain.base import new_id
from tarry.store.db.database import Database, DatabaseDown, Work
from tarry.store.db.line import Line
from tarry.store.db.schema import migrate
from tarry.store.db.transaction import Tx
from tarry.store.db.vault import Vault

log = logging.getLogger(__name__)

_CONNECTIONS, _PATIENCE_SECONDS = 12, 30
_CHANNEL = "tarry"
_NOTIFY = sa.text(f"SELECT pg_notify('{_CHANNEL}', :payload)")
_TOPICS_PER_NOTIFICATION = 100  # a payload holds under 8,000 bytes
_SILENT_HEARTBEATS = 8
_DOUBT_SECONDS = 10  # a reader that is woken inside a short outage would give up
_DEADLOCK = "40P01"
_OUTAGE_CLASSES = ("08", "25P03", "53", "57", "58")  # connection, idle too long, resources, operator, system
_DRIVER_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)


class PostgresDatabase(Database):
    def __init__(self, settings: Settings, vault: Vault, url: str) -> None:
        super().__init__(settings, vault)
        self._dsn = sa.make_url(url).set(drivername="postgresql").render_as_string(hide_password=False)
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=self._connect,
            pool_size=_CONNECTIONS,
            max_overflow=0,
            hide_parameters=True,
        )
        self._viewer = self._engine.execution_options(isolation_level="REPEATABLE READ")
        self._glancer = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self._line = Line(_CONNECTIONS, _PATIENCE_SECONDS)
        self._process = new_id()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._listener: asyncio.Task[None] | None = None

    async def _connect(self) -> Any:
        # A host that vanishes inside a transaction would hold its locks until TCP gives up, hours later.
        patience = str(round(self.settings.heartbeat_seconds * _SILENT_HEARTBEATS * 1000))
        settings = {"application_name": "tarry", "idle_in_transaction_session_timeout": patience}
        return await asyncpg.connect(self._dsn, timeout=10, server_settings=settings)

    async def start(self) -> None:
        def migrate_alone(tx: Tx) -> None:
            tx.lock("schema")
            migrate(tx.connection)

        await self._write(migrate_alone)
        self._listener = asyncio.create_task(self._listen())

    async def close(self) -> None:
        if self._listener:
            self._listener.cancel()
            self._tasks.add(self._listener)
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._engine.dispose()

    async def until_caught_up(self) -> None:
        await self._line.is_empty.wait()

    async def _read(self, work: Work) -> Any:
        return await self._to_the_end(self._view, self._viewer, work)

    async def _glance(self, work: Work) -> Any:
        return await self._to_the_end(self._view, self._glancer, work)

    _scan = _read

    async def _write(self, work: Work) -> Any:
        return await self._to_the_end(self._commit, work)

    async def _to_the_end(self, function: Callable[..., Awaitable[Any]], *args: Any) -> Any:
        """Cancelling a query would cost its connection, and leave a commit unannounced."""

        async def in_turn() -> Any:
            async with self._line.place():
                return await function(*args)

        task = asyncio.create_task(in_turn())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())  # the caller may be gone
        return await asyncio.shield(task)

    async def _view(self, engine: AsyncEngine, work: Work) -> Any:
        with _outages():
            async with engine.connect() as connection:
                return await connection.run_sync(lambda plain: work(self._begin(plain)))

    async def _commit(self, work: Work) -> Any:
        def run(connection: sa.Connection) -> tuple[Tx, Any]:
            tx = self._begin(connection)
            value = work(tx)
            tx.finish()
            topics = list(tx.topics)
            for start in range(0, len(topics), _TOPICS_PER_NOTIFICATION):
                payload = " ".join([self._process, *topics[start : start + _TOPICS_PER_NOTIFICATION]])
                tx.execute(_NOTIFY, {"payload": payload})
            return tx, value

        while True:
            tx = None
            try:
                with _outages():
                    async with self._engine.begin() as connection:
                        tx, value = await connection.run_sync(run)
            except DatabaseDown:
                if tx:  # the commit may have gone through, with only its reply lost
                    asyncio.get_running_loop().call_later(_DOUBT_SECONDS, self.bus.publish, tx.topics)
                raise
            except sa.exc.DBAPIError as error:
                if getattr(error.orig, "sqlstate", None) != _DEADLOCK:
                    raise
            else:
                self._committed(tx)
                return value

    async def _listen(self) -> None:
        def notified(_connection: Any, _pid: int, _channel: str, payload: str) -> None:
            process, *topics = payload.split()
            if process != self._process:
                self.bus.publish(topics)

        while True:
            with suppress(*_DRIVER_ERRORS):
                connection = await self._connect()
                try:
                    await connection.add_listener(_CHANNEL, notified)
                    self.bus.wake_all()
                    while True:
                        await asyncio.sleep(2)
                        await connection.execute("SELECT 1", timeout=10)
                finally:
                    connection.terminate()
            log.warning("The connection that listens to PostgreSQL is down; trying again")
            await asyncio.sleep(1)


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        state = getattr(error.orig, "sqlstate", None) or ""
        if error.connection_invalidated or state.startswith(_OUTAGE_CLASSES):
            raise DatabaseDown(f"The database is unavailable: {error.orig}") from error
        raise
    except _DRIVER_ERRORS as error:
        raise DatabaseDown(f"The database is unavailable: {error or type(error).__name__}") from error
