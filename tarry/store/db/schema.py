"""Brings a database's schema up to date."""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from tarry.domain.errors import Conflict

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).parents[1] / "migrations"


def load_modules() -> None:
    """Import every store module, for the tables and hooks that they declare."""
    for module in pkgutil.walk_packages([str(MIGRATIONS.parent)], "tarry.store."):
        if not module.name.startswith(("tarry.store.db.postgres", "tarry.store.migrations")):
            importlib.import_module(module.name)


def revisions() -> list[str]:
    """A migration's file is named for its revision: 0001_initial.py."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def alembic_config(connection: sa.Connection) -> Config:
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(connection: sa.Connection) -> None:
    """Runs inside the caller's transaction, which keeps other processes out."""
    known = revisions()
    if sa.inspect(connection).has_table("alembic_version"):
        current = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if current == known[-1]:
            return  # spares every later start the import of Alembic
        if current not in known:
            raise Conflict(
                f"The database is at schema {current}, written by a newer Tarry; this one knows "
                f"{known[-1]}. Upgrade Tarry, or restore a backup.",
                code="newer_database",
            )
    from alembic import command

    command.upgrade(alembic_config(connection), "head")
