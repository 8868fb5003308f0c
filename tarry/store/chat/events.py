"""The event log. Events are numbered at commit: per conversation, and per owner for the user's feed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from tarry.domain.events import Event, InboxChanged
from tarry.store.chat import tables
from tarry.store.chat.tables import ConversationRow
from tarry.store.db.bus import conversation_topic, feed_topic
from tarry.store.db.rows import Select, metadata
from tarry.store.db.transaction import Tx

events = sa.Table(
    "events",
    metadata,
    sa.Column("conversation_id", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, primary_key=True),
    sa.Column("user_id", sa.Text, nullable=False),
    sa.Column("tenant_id", sa.Text, nullable=False),
    sa.Column("feed_seq", sa.BigInteger, nullable=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("turn_id", sa.Text),
    sa.Column("data", sa.Text, nullable=False),
    sa.Index(None, "user_id", "feed_seq"),
)
feeds = sa.Table(
    "feeds",
    metadata,
    sa.Column("user_id", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, nullable=False),
)
BATCH = 200
_INBOX = "inbox/"


class Logged(NamedTuple):
    """An event as it is stored. `data` is its JSON, which readers pass on without parsing."""

    cursor: int
    type: str
    turn_id: str | None
    data: str


class _Counters:
    """The `seq` column of a table, advanced for many rows in one statement."""

    def __init__(self, table: sa.Table, key: str) -> None:
        advance = table.update().values(seq=table.c.seq + sa.bindparam("count"))
        advance = advance.returning(table.c[key], table.c.seq)
        among = table.c[key].in_(sa.bindparam("keys", expanding=True))
        self._one, self._many = advance.where(table.c[key] == sa.bindparam("this")), advance.where(among)
        self.lock_in_order = sa.select(table.c.seq).where(among).order_by(table.c[key]).with_for_update()

    def take(self, tx: Tx, counts: Mapping[str, int]) -> dict[str, Iterator[int]]:
        """For each key, as many numbers as it asks for."""
        alike: dict[int, list[str]] = {}
        for key, count in counts.items():
            alike.setdefault(count, []).append(key)
        numbers: dict[str, Iterator[int]] = {}
        for count, keys in alike.items():
            statement, which = (self._many, {"keys": keys}) if keys[1:] else (self._one, {"this": keys[0]})
            for key, last in tx.execute(statement, {"count": count, **which}).all():
                numbers[key] = iter(range(last - count + 1, last + 1))
        return numbers


def _after(key: str, cursor: str) -> Select:
    columns = sa.select(events.c[cursor], events.c.type, events.c.turn_id, events.c.data)
    newer = columns.where(events.c[key] == sa.bindparam("this"), events.c[cursor] > sa.bindparam("after"))
    return newer.order_by(events.c[cursor]).limit(BATCH)


_LOGS, _FEEDS = _Counters(tables.conversations.table, "id"), _Counters(feeds, "user_id")
_LOG_AFTER = _after("conversation_id", "seq")
_FEED_AFTER = _after("user_id", "feed_seq").where(
    sa.text("events.tenant_id IN (SELECT tenant_id FROM memberships WHERE user_id = :this)")
)
_INSERT = events.insert()


def emit(tx: Tx, conversation: ConversationRow, event: Event) -> None:
    """Append to a conversation's log. The caller holds the conversation's lock."""
    _append(tx, conversation.owner_id, conversation.id, conversation.tenant_id, event)


def nudge(tx: Tx, user_id: str, tenant_id: str) -> None:
    """Tell a user to read their inbox again. The event has no content, and belongs to no conversation."""
    _append(tx, user_id, _INBOX + user_id, tenant_id, InboxChanged())


def _append(tx: Tx, user_id: str, log_id: str, tenant_id: str, event: Event) -> None:
    if not tx.events:
        tx.before_commit.append(flush)
    body = event.model_dump_json(exclude={"conversation_id", "seq"})
    tx.events.append((user_id, log_id, tenant_id, event.type, event.turn_id, body))


def flush(tx: Tx) -> None:
    """Feeds are locked last and in id order, and stay locked until commit: their numbers then
    become visible in order, and no two transactions wait for each other."""
    pending, tx.events = tx.events, []
    if not pending:
        return
    owners = Counter(user_id for user_id, *_ in pending)
    if tx.postgres and len(owners) > 1:
        tx.execute(_FEEDS.lock_in_order, {"keys": list(owners)})
    in_feeds = _FEEDS.take(tx, owners)
    in_logs = _LOGS.take(tx, Counter(log_id for _, log_id, *_ in pending if not log_id.startswith(_INBOX)))
    rows = []
    for user_id, log_id, tenant_id, kind, turn_id, body in sorted(pending, key=lambda event: event[:2]):
        feed_seq = next(in_feeds[user_id])
        seq = feed_seq if log_id.startswith(_INBOX) else next(in_logs[log_id])
        tx.topics.update((conversation_topic(log_id), feed_topic(user_id)))
        data = f'{{"conversation_id":"{log_id}","seq":{seq},{body[1:]}'
        tx.news.setdefault(conversation_topic(log_id), []).append(Logged(seq, kind, turn_id, data))
        rows.append(
            {
                "conversation_id": log_id,
                "seq": seq,
                "user_id": user_id,
                "tenant_id": tenant_id,
                "feed_seq": feed_seq,
                "type": kind,
                "turn_id": turn_id,
                "data": data,
            }
        )
    tx.execute(_INSERT, rows)


def in_conversation(tx: Tx, conversation_id: str, after: int) -> list[Logged]:
    """The next events, `BATCH` at most."""
    return [Logged(*row) for row in tx.execute(_LOG_AFTER, {"this": conversation_id, "after": after}).all()]


def after_cursor(handed: list[Logged] | None, after: int) -> list[Logged] | None:
    """Those that follow the cursor, or None if any is missing: commits can be announced out of order."""
    if handed is None:
        return None
    newer = [event for event in handed if event.cursor > after]
    return newer if all(event.cursor == at for at, event in enumerate(newer, after + 1)) else None


def in_feed(tx: Tx, user_id: str, after: int, tenant_id: str | None = None) -> list[Logged]:
    statement = _FEED_AFTER.where(events.c.tenant_id == tenant_id) if tenant_id else _FEED_AFTER
    return [Logged(*row) for row in tx.execute(statement, {"this": user_id, "after": after}).all()]


def deltas(tx: Tx, conversation_id: str, after: int) -> list[str]:
    kinds = events.c.type.in_(("text.delta", "thinking.delta"))
    statement = sa.select(events.c.data).where(events.c.conversation_id == conversation_id, kinds)
    return list(tx.execute(statement.where(events.c.seq > after).order_by(events.c.seq)).scalars())


def open_feed(tx: Tx, user_id: str) -> None:
    tx.execute(feeds.insert(), {"user_id": user_id, "seq": 0})


def feed_cursor(tx: Tx, user_id: str) -> int:
    return int(tx.scalar(sa.select(feeds.c.seq).where(feeds.c.user_id == user_id)))


def erase(tx: Tx, conversation_id: str) -> None:
    """Remove a deleted conversation's log, but for the event that says so."""
    flush(tx)
    tx.news.pop(conversation_topic(conversation_id), None)
    content = events.c.type != "conversation.deleted"
    tx.execute(events.delete().where(events.c.conversation_id == conversation_id, content))
