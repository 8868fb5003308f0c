"""Options that several commands share, and the settings that they lead to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from tarry.config import Settings

Host = Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")]
Port = Annotated[int | None, typer.Option(help="Default: 8421.")]
DataDir = Annotated[
    Path | None, typer.Option(help="Where Tarry keeps its data. Default: your user data folder.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the API's JSON.")]


def load_settings(**options: Any) -> Settings:
    """The environment, overridden by the options that were given."""
    from pydantic import ValidationError

    from tarry.config import Settings
    from tarry.domain.errors import Invalid

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        lines = [
            f"TARRY_{str(each['loc'][0]).upper()}: {each['msg']}"
            if each["loc"]
            else each["msg"].removeprefix("Value error, ")
            for each in error.errors()
        ]
        raise Invalid("; ".join(lines)) from None


@contextmanager
def own_folder(settings: Settings) -> Iterator[None]:
    from filelock import FileLock, Timeout

    from tarry.domain.errors import Conflict

    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(settings.data_dir / "lock").acquire(timeout=1)
    except Timeout:
        raise Conflict(
            f"Another Tarry is using {settings.data_dir}. Stop it, or choose another --data-dir."
        ) from None
    with held:
        yield
