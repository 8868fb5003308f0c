"""What every domain type is built from: model bases, ids and the clock."""

import secrets
import time
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

JsonObject = dict[str, Any]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]


class Model(BaseModel):
    """A value that Tarry stores or sends. Unknown fields are ignored, so older readers keep working."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, defer_build=True)


class Input(BaseModel):
    """A value that a person or a model sends. A misspelt field is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid")


class Page[T](Model):
    items: list[T]
    next_cursor: str | None = None


class Person(Model):
    id: str
    name: str


def new_id() -> str:
    """An unguessable id that sorts by creation time."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(8)}"


def now() -> datetime:
    return datetime.now(UTC)


def given(patch: BaseModel) -> dict[str, Any]:
    """The fields that a PATCH body names, with their typed values."""
    return {name: getattr(patch, name) for name in patch.model_fields_set}
