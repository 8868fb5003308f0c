"""The commands that back up, restore, move and re-encrypt Tarry's data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarry.cli.options import DataDir, load_settings, own_folder

if TYPE_CHECKING:
    from tarry.config import Settings

_DOUBTED = "Unfinished turns: {}. Each of their writes now needs a fresh approval."


def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: tarry-DATE-TIME.zip, here.")] = None,
    without_key: Annotated[
        bool, typer.Option("--without-key", help="Leave out the key that opens stored secrets.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Save the embedded install to one file, also while it runs."""
    from tarry.domain.base import now
    from tarry.operations.backups import back_up

    settings, name = _embedded(data_dir), f"tarry-{now():%Y%m%d-%H%M%S}.zip"
    target = file if file and not file.is_dir() else (file or Path()) / name
    back_up(settings, target, with_key=not without_key)
    print(f"Saved {target} ({target.stat().st_size / 1e6:,.1f} MB). It holds every chat: keep it private.")
    if settings.secret_key:
        print("TARRY_SECRET_KEY is not in it. Keep that too.")
    if settings.blob_url:
        print("The files at TARRY_BLOB_URL are not in it. Back those up too.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="From `tarry backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Set the folder's present data aside.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Bring a backup back, while the server is stopped."""
    import asyncio

    from tarry.operations import backups

    settings = _embedded(data_dir)
    with own_folder(settings):
        done = asyncio.run(backups.restore(settings, file, replace=replace))
    print(f"Restored the backup of {done.made_at} into {settings.data_dir}.")
    print(_DOUBTED.format(done.unfinished_turns))
    if done.set_aside:
        print(f"What was there is in {done.set_aside}.")
    if done.unreadable_secrets:
        print(f"No key here opens {done.unreadable_secrets} stored secrets. Set TARRY_SECRET_KEY as it was.")


def after_restore(data_dir: DataDir = None) -> None:
    """Make a database safe to start after restoring it with other tools."""
    import asyncio

    from tarry.operations import backups
    from tarry.store.db.opening import existing_database, need_data

    async def mark() -> int:
        async with existing_database(settings) as db:
            return await db.write(backups.after_restore)

    need_data(settings := load_settings(data_dir=data_dir))
    with own_folder(settings):
        print(_DOUBTED.format(asyncio.run(mark())))


def migrate_data(data_dir: DataDir = None) -> None:
    """Copy the embedded install to TARRY_DATABASE_URL and TARRY_BLOB_URL."""
    import asyncio

    from tarry.domain.errors import Invalid
    from tarry.operations.moving import migrate
    from tarry.store.db.opening import need_data

    settings = load_settings(data_dir=data_dir)
    if not settings.database_url:
        raise Invalid("Set TARRY_DATABASE_URL to an empty PostgreSQL database, and TARRY_SECRET_KEY.")
    need_data(settings.model_copy(update={"database_url": None}))
    with own_folder(settings):
        asyncio.run(migrate(settings, print))
    print("Start Tarry with these settings from now on.")


def rotate_key(
    forget: Annotated[
        bool, typer.Option("--forget", help="Then drop the earlier keys that Tarry itself holds.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Encrypt every stored secret with TARRY_SECRET_KEY, or else with a new key."""
    import asyncio
    from contextlib import nullcontext

    from tarry.domain.errors import Conflict
    from tarry.store.db.opening import existing_database, keep_keys, keys_in_folder, need_data, new_key
    from tarry.store.upkeep import sealed

    async def reseal() -> tuple[int, list[str]]:
        async with existing_database(settings) as db:
            if forget:
                await db.write(sealed.forget_inherited)
            return await db.write(sealed.reseal), await db.scan(sealed.unreadable)

    need_data(settings := load_settings(data_dir=data_dir))
    with nullcontext() if settings.database_url else own_folder(settings):
        fresh, earlier = [] if settings.secret_key else [new_key()], keys_in_folder(settings)
        if fresh:  # on disk before anything is sealed with it
            keep_keys(settings, fresh + earlier)
        count, lost = asyncio.run(reseal())
        print(f"Stored secrets encrypted with the new key: {count}.")
        if lost:
            raise Conflict(
                f"No key opens {', '.join(lost[:20])}. Add the key that sealed them to "
                "TARRY_PREVIOUS_SECRET_KEYS and run this again, or enter those secrets again."
            )
        if forget and earlier:
            keep_keys(settings, fresh)


def _embedded(data_dir: Path | None) -> Settings:
    from tarry.domain.errors import Invalid

    settings = load_settings(data_dir=data_dir)
    if settings.database_url:
        raise Invalid("With PostgreSQL, use pg_dump and pg_restore, and then `tarry after-restore`.")
    return settings
