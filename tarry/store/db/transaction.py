"""One transaction. Store functions are plain functions that take one as their first argument."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, CursorResult, Executable, text

from tarry.config import Settings
from tarry.store.db.vault import Vault

_LOCK = text("SELECT pg_advisory_xact_lock(hashtextextended(key, 0)) FROM unnest(CAST(:keys AS text[])) key")
_IMPATIENT = text("SET LOCAL lock_timeout = '500ms'")


class Tx:
    def __init__(self, connection: Connection, settings: Settings, vault: Vault) -> None:
        self.connection, self.settings, self.vault = connection, settings, vault
        self.postgres = connection.dialect.name == "postgresql"
        self.loaded: dict[tuple[Any, str], Any] = {}
        """Rows by table and id, so that every function in the transaction changes the same object."""
        self.topics: set[str] = set()
        """Published once the transaction has committed."""
        self.news: dict[str, list[Any]] = {}
        """By topic, all that the transaction added there. It saves this process's readers a query."""
        self.events: list[Any] = []
        self.outbox: list[Any] = []
        self.started_turns: list[str] = []
        """Those whose first step may begin ahead of their workflow."""
        self.before_commit: list[Callable[[Tx], None]] = []
        self._locks: set[str] = set()

    def execute(self, statement: Executable, parameters: Any = None) -> CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, parameters)

    def scalar(self, statement: Executable, **parameters: Any) -> Any:
        return self.connection.scalar(statement, parameters)

    def lock(self, *keys: str) -> None:
        """Hold these keys until commit, and bring the rows read so far up to date.

        A conversation and all its subagents share one key, the root's id. SQLite has one writer,
        so there a transaction already holds every key.
        """
        if not self.postgres or self._locks.issuperset(keys):
            return
        self.execute(_LOCK, {"keys": sorted(set(keys) - self._locks)})
        self._locks.update(keys)
        for (rows, _), row in list(self.loaded.items()):
            rows.reload(self, row)

    def fail_rather_than_wait(self) -> None:
        """From here on, a lock that is not soon free fails the transaction."""
        if self.postgres:
            self.execute(_IMPATIENT)

    def finish(self) -> None:
        for step in self.before_commit:
            step(self)
