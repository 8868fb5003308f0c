"""Full-text search. Words are split here, so that both databases find the same things."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from tarry.domain.people import Caller
from tarry.store.chat.tables import ConversationRow, conversations
from tarry.store.db.rows import metadata
from tarry.store.db.transaction import Tx

passages = sa.Table(
    "passages",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column(
        "conversation_id", sa.Text, sa.ForeignKey("conversations.id", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("is_title", sa.Boolean, nullable=False),
    sa.Column("words", sa.Text, nullable=False),
    sa.Index(None, "conversation_id"),
)
_INSERT = passages.insert()

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, kana, Han and Hangul
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD_LENGTH, _PASSAGE_WORDS = 64, 4000  # PostgreSQL takes 1 MB a vector
_QUERY_WORDS = 16
_LATEST_PER_RESULT = 30
_COMMON = 10_000
_SQLITE_LOOKUP = sa.text(
    "SELECT conversation_id, count(*) FROM passages WHERE id IN "
    "(SELECT rowid FROM passages_fts WHERE passages_fts MATCH :terms LIMIT :most) GROUP BY 1"
)
# The subquery hides the words from the planner, which for common ones would read every tenant's passages.
_POSTGRES_LOOKUP = sa.text(
    "SELECT conversation_id, count(*) FROM "
    "(SELECT conversation_id FROM passages WHERE array_to_tsvector(string_to_array(words, ' ')) "
    "@@ (SELECT CAST(CAST(:terms AS text) AS tsquery)) LIMIT :most) AS found GROUP BY 1"
)


def _words(text: str, *, query: bool) -> list[str]:
    """A script without spaces is indexed by character and by pair, and searched by pair."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    words: list[str] = []
    for run, word in _WORD.findall(text.casefold()):
        if word:
            words.append(word[:_WORD_LENGTH])
            continue
        words.extend(run[start : start + 2] for start in range(len(run) - 1))
        if not query or len(run) == 1:
            words.extend(run)
    return list(dict.fromkeys(words))


def _scope(owner_id: str, tenant_id: str) -> str:
    """A word in every passage, which narrows a search to one person inside the index."""
    return f"0o{owner_id}{tenant_id}"


def add(tx: Tx, conversation: ConversationRow, text: str, *, is_title: bool = False) -> None:
    if conversation.kind == "subagent":
        return
    words, scope = _words(text, query=False), _scope(conversation.owner_id, conversation.tenant_id)
    for start in range(0, len(words), _PASSAGE_WORDS):
        part = " ".join([scope, *words[start : start + _PASSAGE_WORDS]])
        tx.execute(_INSERT, {"conversation_id": conversation.id, "is_title": is_title, "words": part})


def retitle(tx: Tx, conversation: ConversationRow) -> None:
    tx.execute(passages.delete().where(passages.c.conversation_id == conversation.id, passages.c.is_title))
    add(tx, conversation, conversation.title, is_title=True)


def matches(tx: Tx, caller: Caller, query: str, chats: sa.Select[Any], wanted: int) -> sa.ColumnElement[bool]:
    """A test for the first `wanted` of the ordered `chats` with every word in their title or in one turn.

    The last word may be a prefix. The index takes time for each passage that holds a word, so it is asked
    only if the first few chats fall short. Where it finds too much, the chats are checked in turn.
    """
    words = _words(query, query=True)[:_QUERY_WORDS]
    if not words:
        return sa.false()
    prefix = len(words[-1]) > 1
    patterns = [f"% {word} %" for word in words[:-1]] + [f"% {words[-1]}{'' if prefix else ' '}%"]

    def has_words(rows: sa.FromClause) -> sa.ColumnElement[bool]:
        return sa.and_(*((rows.c.words + " ").like(pattern) for pattern in patterns))

    its_own = passages.c.conversation_id == conversations.c.id
    in_order = chats.join(passages, its_own).with_only_columns(conversations.c.id, passages.c.words)
    latest = in_order.limit(wanted * _LATEST_PER_RESULT).subquery()
    recent = tx.execute(sa.select(latest.c.id).where(has_words(latest)).distinct()).scalars().all()
    if len(recent) >= wanted:
        return _among(recent)
    found = _look_up(tx, [_scope(caller.user_id, caller.tenant_id), *words], prefix)
    if sum(found.values()) < _COMMON:
        return _among(list(found))
    # Not EXISTS, which PostgreSQL turns into a join of everything.
    return (
        sa.select(passages.c.id).where(its_own, has_words(passages)).limit(1).scalar_subquery().is_not(None)
    )


def _among(ids: Sequence[str]) -> sa.ColumnElement[bool]:
    """With their times, SQLite seeks them in the list's index. Given ids alone, it walks all of that."""
    c, same = conversations.c, conversations.table.alias().c
    return sa.tuple_(c.updated_at, c.id).in_(sa.select(same.updated_at, same.id).where(same.id.in_(ids)))


def _look_up(tx: Tx, terms: list[str], prefix: bool) -> dict[str, int]:
    """How many passages of each chat hold the terms, up to `_COMMON` in all."""
    if tx.postgres:
        lookup, joined = _POSTGRES_LOOKUP, " & ".join(f"'{term}'" for term in terms) + ":*" * prefix
    else:
        lookup, joined = _SQLITE_LOOKUP, " ".join(f'"{term}"' for term in terms) + "*" * prefix
    return dict(tx.execute(lookup, {"terms": joined, "most": _COMMON}).all())
