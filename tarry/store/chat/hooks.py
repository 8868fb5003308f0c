"""Moments in a chat's life that other nouns act on, inside the same transaction.

A store module registers with a decorator, as in `@hooks.turn_ended.add`.
"""

from collections.abc import Callable
from typing import Concatenate

from tarry.domain.agents import Agent
from tarry.domain.mentions import Target
from tarry.domain.models import Usage
from tarry.domain.people import Caller, Tenant
from tarry.store.chat.tables import CallRow, ConversationRow, InterruptRow, TurnRow
from tarry.store.db.transaction import Tx


class Hook[**P, T]:
    def __init__(self) -> None:
        self._functions: list[Callable[Concatenate[Tx, P], T]] = []

    def add(self, function: Callable[Concatenate[Tx, P], T]) -> Callable[Concatenate[Tx, P], T]:
        self._functions.append(function)
        return function

    def __call__(self, tx: Tx, /, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        return [function(tx, *args, **kwargs) for function in self._functions]


tenant_created: Hook[[Tenant], None] = Hook()
agent_duplicated: Hook[[Agent, Agent], None] = Hook()
"""The original, then its copy."""
mention_targets: Hook[[Caller], list[Target]] = Hook()
message_accepted: Hook[[Caller, TurnRow], None] = Hook()
"""Raising a TarryError refuses the message."""
step_starting: Hook[[TurnRow], None] = Hook()
"""Before each request to a model. Raising a TarryError ends the turn with its message."""
tokens_used: Hook[[TurnRow, str, Usage], None] = Hook()
"""With the model's label."""
write_changed: Hook[[TurnRow, CallRow], None] = Hook()
"""A call that is not a read has started, ended, or proved not to have run (`started` is off again)."""
interrupt_opened: Hook[[InterruptRow], None] = Hook()
turn_ended: Hook[[TurnRow], None] = Hook()
conversation_deleting: Hook[[ConversationRow], None] = Hook()
"""For a chat and for each of its subagents' conversations."""
