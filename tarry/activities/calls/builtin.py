"""How a built-in tool is defined. Each is one file in `builtins/`, found when the worker starts."""

import importlib
import pkgutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from tarry.activities.calls.outcomes import Outcome
from tarry.activities.scene import Scene
from tarry.activities.services import Services
from tarry.domain.base import JsonObject
from tarry.domain.permissions import BUILTIN_SOURCES, Permission, Risk, path_of
from tarry.domain.previews import Preview
from tarry.store.chat.tables import CallRow, InterruptRow
from tarry.store.db.transaction import Tx

if TYPE_CHECKING:
    from tarry.activities.calls.toolbox import Toolbox

Offer = Callable[[Tx, Scene], str | None]


@dataclass(frozen=True, slots=True)
class CallContext:
    services: Services
    scene: Scene
    toolbox: Toolbox
    call: CallRow
    cards: Sequence[InterruptRow]
    """The call's cards so far, all settled."""

    def card(self, *kinds: str) -> InterruptRow | None:
        """The latest of these kinds."""
        return next((card for card in reversed(self.cards) if card.kind in kinds), None)


def always(tx: Tx, scene: Scene) -> str:
    return ""


def when_attended(tx: Tx, scene: Scene) -> str | None:
    return None if scene.settings.rules.unattended else ""


@dataclass(frozen=True)
class Builtin[A: BaseModel]:
    name: str
    title: str
    description: str
    arguments: type[A]
    run: Callable[[CallContext, A], Awaitable[Outcome]]
    """May be run again after a crash, so it changes the store only through a `Commit`. A TarryError
    that it raises becomes the call's error."""
    source: str
    node: str | None = None
    """Its name in permissions, where that differs from the model's name for it."""
    risk: Risk = "read"
    default: Permission = "allow"
    offer: Offer | None = always
    """Asked once a turn (and after `turns.retool`). It returns None to keep the tool from the model,
    or else what the model's instructions should say about it. A tool without one is Tarry's own."""
    preview: Callable[[CallContext, A], Awaitable[Preview]] | None = None
    """With one, the tool always shows a confirmation card."""
    inline: bool = True
    """Whether a read may run inside its step's activity. One that starts a child may not."""

    @cached_property
    def schema(self) -> JsonObject:
        return _without_titles(self.arguments.model_json_schema())  # type: ignore[no-any-return]

    @cached_property
    def path(self) -> list[str]:
        return path_of("builtin", self.source, self.node or self.name, self.risk)


def _without_titles(schema: Any) -> Any:
    """Pydantic titles every field with its own name, which only costs tokens."""
    if isinstance(schema, dict):
        kept = {
            key: value for key, value in schema.items() if not (key == "title" and isinstance(value, str))
        }
        return {key: _without_titles(value) for key, value in kept.items()}
    return [_without_titles(item) for item in schema] if isinstance(schema, list) else schema


@cache
def builtins() -> dict[str, Builtin[Any]]:
    """Every Builtin that a module in `builtins/` defines at its top level."""
    found: dict[str, Builtin[Any]] = {}
    for each in pkgutil.iter_modules([str(Path(__file__).parents[1] / "builtins")]):
        module = importlib.import_module(f"tarry.activities.builtins.{each.name}")
        found.update({tool.name: tool for tool in vars(module).values() if isinstance(tool, Builtin)})
    for tool in found.values():
        BUILTIN_SOURCES[tool.source].add(tool.node or tool.name)
    return found
