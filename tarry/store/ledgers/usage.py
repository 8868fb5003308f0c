"""Totals of model use by day, week and month. They outlive chats, and do not multiply with messages."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from tarry.domain.base import now
from tarry.domain.errors import Invalid
from tarry.domain.models import Usage
from tarry.domain.people import Caller
from tarry.domain.usage import Slice, Spent, UsageReport
from tarry.store.accounts import people
from tarry.store.chat import tables
from tarry.store.chat.tables import TurnRow
from tarry.store.db.rows import metadata
from tarry.store.db.transaction import Tx
from tarry.store.setup import agents

_SPLITS = ("user_id", "agent_id", "model")
_KEYS = (*_SPLITS, "above")
_PRIMARY = ("tenant_id", "span", "day", *_KEYS)
_SUMS = tuple(Spent.model_fields)
SPANS = {"month": 31, "week": 7, "day": 1}
"""The days in each, longest first. All are counted from the first of a month, and end with it."""
EVERYONE = "everyone"
"""A day of all the users whose ids end in `user_id`. Writers would queue for one row per tenant."""
_LONGEST_PERIOD = 366
_IDS_AT_ONCE = 10_000  # a statement takes 32,766 parameters on SQLite, and 65,535 on PostgreSQL
EXPORT_COLUMNS = ("day", "user", "agent", "model", *_SUMS)

days = sa.Table(
    "usage_days",
    metadata,
    # `above` holds the ids of the agents that delegated the work, whose budgets it also counts against.
    # A row totals the `span` that begins on `day`.
    *(sa.Column(name, sa.Text, primary_key=True) for name in _PRIMARY),
    *(sa.Column(name, sa.Double if name == "cost" else sa.BigInteger, nullable=False) for name in _SUMS),
    sqlite_with_rowid=False,
)
_REST, _AMOUNTS = ", :".join(_KEYS + _SUMS), ", :".join(_SUMS)
_ADD = sa.text(
    f"INSERT INTO usage_days ({', '.join(_PRIMARY + _SUMS)}) VALUES "
    + ", ".join(f"(:tenant_id, '{span}', :{span}, :{_REST})" for span in SPANS)
    + f", (:tenant_id, '{EVERYONE}', :day, :last_character, '', '', '', :{_AMOUNTS})"
    + f" ON CONFLICT ({', '.join(_PRIMARY)}) DO UPDATE SET "
    + ", ".join(f"{name} = usage_days.{name} + excluded.{name}" for name in _SUMS)
    + " RETURNING EXISTS (SELECT 1 FROM budgets WHERE budgets.tenant_id = :tenant_id)"
)


def first_day(span: str, day: date) -> date:
    return day.replace(day=day.day - (day.day - 1) % SPANS[span])


def agents_of(tx: Tx, turn: TurnRow) -> list[str]:
    """The turn's agent, then those that it works for."""
    assert turn.settings
    if turn.parent_call_id is None:
        return [turn.settings.agent_id]
    parent = tables.turns.need(tx, tables.calls.need(tx, turn.parent_call_id).turn_id)
    return list(dict.fromkeys([turn.settings.agent_id, *agents_of(tx, parent)]))


def add(tx: Tx, turn: TurnRow, model: str, usage: Usage) -> bool:
    """Returns whether the tenant has any budget, so that one statement is enough while it has none."""
    agent_id, *above = agents_of(tx, turn)
    keys, today = (turn.author_id, agent_id, model, " ".join(above)), now().date()
    where = {"tenant_id": turn.tenant_id, **{span: str(first_day(span, today)) for span in SPANS}}
    sums = (
        1,
        usage.input_tokens,
        usage.output_tokens,
        usage.cost or 0.0,
        usage.tokens * (usage.cost is None),
    )
    values = dict(zip(_KEYS + _SUMS, keys + sums, strict=True))
    return bool(tx.scalar(_ADD, **where, **values, last_character=turn.author_id[-1]))


@dataclass(frozen=True, slots=True)
class Period:
    """Both days are included."""

    since: date
    until: date

    @classmethod
    def of(cls, since: date | None, until: date | None) -> Period:
        """By default, this month so far."""
        until = until or now().date()
        since = since or until.replace(day=1)
        if not 0 <= (until - since).days < _LONGEST_PERIOD:
            raise Invalid(f"since must be on or before until, and a period may span {_LONGEST_PERIOD} days.")
        return cls(since, until)

    def days(self) -> list[date]:
        return [self.since + timedelta(offset) for offset in range((self.until - self.since).days + 1)]

    def spans(self) -> dict[str, set[date]]:
        """The first days of the fewest spans that make it up. Nothing is used after today."""
        found, is_open = defaultdict(set), self.until >= now().date()
        for day in self.days():
            for span in SPANS:
                first = first_day(span, day)
                if first >= self.since and (is_open or first < first_day(span, self.until + timedelta(1))):
                    found[span].add(first)
                    break
        return found


def _summed(tx: Tx, caller: Caller, spans: Mapping[str, Iterable[date]], *keys: str) -> list[Any]:
    """An admin's covers the tenant, and a member's only themselves."""
    c = days.c
    theirs = sa.select(*(c[name] for name in keys + _SUMS)).where(c.tenant_id == caller.tenant_id)
    if not caller.is_admin:
        theirs = theirs.where(c.user_id == caller.user_id)
    parts = (theirs.where(c.span == span, c.day.in_([*map(str, firsts)])) for span, firsts in spans.items())
    rows = sa.union_all(*parts).subquery().c
    grouping = [rows[key] for key in keys]
    sums = [sa.cast(sa.func.sum(rows[name]), c[name].type) for name in _SUMS]
    return list(tx.execute(sa.select(*grouping, *sums).group_by(*grouping)).all())


def report(tx: Tx, caller: Caller, period: Period) -> UsageReport:
    daily = {EVERYONE if caller.is_admin else "day": period.days()}
    by_day = {day: [sums] for day, *sums in _summed(tx, caller, daily, "day")}
    users, by_agent, models = (defaultdict[str, list[Any]](list) for _ in range(3))
    for user_id, agent_id, model, *sums in _summed(tx, caller, period.spans(), *_SPLITS):
        users[user_id].append(sums)
        by_agent[agent_id].append(sums)
        models[model].append(sums)
    return UsageReport(
        since=period.since,
        until=period.until,
        total=Spent(**_total([sums for [sums] in by_day.values()])),
        days=[Slice(key=day, name=day, **_total(by_day.get(day, []))) for day in map(str, period.days())],
        agents=_ranked(by_agent, _names(tx, agents.agents.c.name, set(by_agent))),
        models=_ranked(models, {}),
        users=_ranked(users, _names(tx, people.users.c.name, set(users))),
    )


def lines(tx: Tx, caller: Caller, day: date) -> list[list[object]]:
    """One day of the export."""
    rows = _summed(tx, caller, {"day": [day]}, *_SPLITS)
    emails = _names(tx, people.users.c.email, {row.user_id for row in rows})
    names = _names(tx, agents.agents.c.name, {row.agent_id for row in rows})
    return [[day, emails.get(user, user), names.get(agent, agent), *rest] for user, agent, *rest in rows]


def _total(rows: list[Any]) -> dict[str, Any]:
    return dict(zip(_SUMS, map(sum, zip(*rows, strict=True)), strict=False))


def _ranked(groups: dict[str, list[Any]], names: dict[str, str]) -> list[Slice]:
    slices = [Slice(key=key, name=names.get(key, key), **_total(rows)) for key, rows in groups.items()]
    return sorted(slices, key=lambda each: -each.input_tokens - each.output_tokens)


def _names(tx: Tx, column: Any, ids: set[str]) -> dict[str, str]:
    key, wanted, names = column.table.c.id, list(ids), dict[str, str]()
    for start in range(0, len(wanted), _IDS_AT_ONCE):
        some = key.in_(wanted[start : start + _IDS_AT_ONCE])
        names.update(tx.execute(sa.select(key, column).where(some)).tuples().all())
    return names
