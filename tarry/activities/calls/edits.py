"""An agent's proposed edit: shown as a diff, and applied only if that very diff was confirmed."""

import asyncio
from collections.abc import Awaitable, Callable
from difflib import unified_diff

from pydantic import BaseModel

from tarry.activities.calls.builtin import Builtin, CallContext, when_attended
from tarry.activities.calls.outcomes import Commit, Outcome
from tarry.domain.errors import Conflict, Invalid
from tarry.domain.interrupts import ConfirmationCard
from tarry.domain.previews import Preview

CHANGED = "Not applied: it was changed after the card was shown. Read it again, then propose the edit anew."


async def preview(action: str, effect: str, name: str, before: str, after: str) -> Preview:
    if before == after:
        raise Invalid("Not run: this would change nothing.")
    old, new = (text.split("\n") if text else [] for text in (before, after))
    diff = await asyncio.to_thread("\n".join, unified_diff(old, new, name, name, lineterm=""))
    return Preview(action=action, effect=effect, diff=diff)


def need_seen(context: CallContext, now: Preview) -> None:
    """The gate has compared the two already, but what `run` has read since may be newer still."""
    row = context.card("confirmation")
    if not (row and isinstance(row.card, ConfirmationCard) and row.card.preview == now):
        raise Conflict(CHANGED)


def tool[A: BaseModel](
    name: str,
    title: str,
    description: str,
    arguments: type[A],
    propose: Callable[[CallContext, A], Awaitable[tuple[Preview, Commit]]],
) -> Builtin[A]:
    """`propose` reads the original, and gives what the card shows with the change that it stands for."""

    async def show(context: CallContext, edit: A) -> Preview:
        return (await propose(context, edit))[0]

    async def apply(context: CallContext, edit: A) -> Outcome:
        shown, change = await propose(context, edit)
        need_seen(context, shown)
        return change

    return Builtin(
        name,
        title,
        description,
        arguments,
        apply,
        source="editing",
        risk="write",
        default="deny",
        offer=when_attended,
        preview=show,
    )
