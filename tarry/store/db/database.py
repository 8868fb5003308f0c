"""Runs store functions in transactions, on SQLite or PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Concatenate

from sqlalchemy import Connection

from tarry.config import Settings
from tarry.domain.errors import Unavailable
from tarry.store.db.bus import Bus
from tarry.store.db.transaction import Tx
from tarry.store.db.vault import Vault

Work = Callable[[Tx], Any]


class DatabaseDown(Unavailable):
    code = "database_unavailable"


class Database(ABC):
    def __init__(self, settings: Settings, vault: Vault) -> None:
        self.settings, self.vault, self.bus = settings, vault, Bus()
        self.on_commit: list[Callable[[Tx], None]] = []
        """Each is shown this process's transactions, to act on them without waiting for a sweep."""

    async def read[**P, T](
        self, function: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Read from one consistent view, through indexes."""
        result: T = await self._read(lambda tx: function(tx, *args, **kwargs))
        return result

    async def glance[**P, T](
        self, function: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `read`, for one statement, or several that need not agree. It saves two round trips."""
        result: T = await self._glance(lambda tx: function(tx, *args, **kwargs))
        return result

    async def scan[**P, T](
        self, function: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Like `read`, for a query that may keep the database busy: a search or a sum over many rows."""
        result: T = await self._scan(lambda tx: function(tx, *args, **kwargs))
        return result

    async def write[**P, T](
        self, function: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Returns once the change is on disk. It goes through even if the caller is cancelled."""
        result: T = await self._write(lambda tx: function(tx, *args, **kwargs))
        return result

    @abstractmethod
    async def until_caught_up(self) -> None:
        """Returns once no transaction waits for a connection."""

    @abstractmethod
    async def start(self) -> None:
        """Connect, and bring the schema up to date."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def _read(self, work: Work) -> Any: ...

    @abstractmethod
    async def _glance(self, work: Work) -> Any: ...

    @abstractmethod
    async def _scan(self, work: Work) -> Any: ...

    @abstractmethod
    async def _write(self, work: Work) -> Any: ...

    def _begin(self, connection: Connection) -> Tx:
        return Tx(connection, self.settings, self.vault)

    def _committed(self, tx: Tx) -> None:
        for listener in self.on_commit:
            listener(tx)
        self.bus.publish(tx.topics, tx.news)
