"""The files of a conversation. A subagent's belong to the root chat, and all go when it is deleted."""

from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from tarry.domain.artifacts import Artifact, file_name
from tarry.domain.base import Page, now
from tarry.domain.errors import Conflict, NotFound, RateLimited, Unauthenticated
from tarry.domain.people import Caller
from tarry.store.accounts import credentials
from tarry.store.chat import access, hooks
from tarry.store.chat.tables import ConversationRow, conversations
from tarry.store.db import blobs
from tarry.store.db.rows import Paging, Rows
from tarry.store.db.transaction import Tx

Part = Literal["file", "text", "picture", "thumbnail"]


class ArtifactRow(Artifact):
    """Its id is also its blob's key."""

    tenant_id: str
    owner_id: str
    conversation_id: str | None = None
    """None for an upload that no message holds yet."""
    reservation_id: str | None = None
    """Until then: its blob's reservation, with which the row expires."""
    parts: dict[Part, tuple[int, int]]
    """Where in the blob the file and each thing made from it start and end."""


artifacts = Rows(
    "artifacts",
    ArtifactRow,
    sa.Index(None, "conversation_id", "id"),
    sa.Index(None, "owner_id", "conversation_id"),
    sa.Index(None, "reservation_id"),
    parents={"tenant_id": "tenants", "reservation_id": "discarded_blobs"},
)
_c = artifacts.c
_FILES = artifacts.select().where(_c.conversation_id == sa.bindparam("chat"), _c.origin != "chart")
_NEWEST = _FILES.order_by(_c.id.desc())
_NEWEST_TEXT = _NEWEST.where(_c.problem.is_(None), ~_c.has_thumbnail).limit(1)


def add(tx: Tx, row: ArtifactRow) -> ArtifactRow:
    blobs.keep(tx, row.id)
    return artifacts.insert(tx, row)


def check_room(tx: Tx, caller: Caller) -> None:
    limit = tx.settings.max_unsent_uploads
    unsent = sa.select(sa.func.count()).where(_c.owner_id == caller.user_id, _c.conversation_id.is_(None))
    if tx.scalar(unsent) >= limit:
        raise RateLimited(
            f"You can hold {limit} files that are not sent yet (TARRY_MAX_UNSENT_UPLOADS). "
            "Send or remove some, or wait until they expire.",
            code="too_many_uploads",
        )


def add_upload(tx: Tx, caller: Caller, row: ArtifactRow) -> ArtifactRow:
    tx.lock(f"uploads:{caller.user_id}")
    check_room(tx, caller)
    due_at = now() + timedelta(seconds=tx.settings.unsent_upload_seconds)
    blobs.discarded.update(tx, blobs.discarded.need(tx, row.id), due_at=due_at)
    row.reservation_id = row.id
    return artifacts.insert(tx, row)


def _own(tx: Tx, caller: Caller, artifact_id: str) -> ArtifactRow:
    row = artifacts.need(tx, artifact_id)
    expired = row.reservation_id and blobs.discarded.need(tx, row.reservation_id).due_at <= now()
    if expired or (row.owner_id, row.tenant_id) != (caller.user_id, caller.tenant_id):
        raise NotFound("artifact")
    return row


def get(tx: Tx, caller: Caller, artifact_id: str) -> ArtifactRow:
    row = artifacts.need(tx, artifact_id)
    if row.conversation_id is None:
        return _own(tx, caller, artifact_id)
    if not access.access_of(tx, caller, conversations.need(tx, row.conversation_id)):
        raise NotFound("artifact")
    return row


def linked(tx: Tx, credential_id: str, artifact_id: str) -> ArtifactRow:
    """For a signed address: the file as the sign-in or token that asked for it would get it now."""
    try:
        caller = credentials.holder(tx, credential_id, artifacts.need(tx, artifact_id).tenant_id)
    except Unauthenticated, NotFound:
        raise NotFound("artifact") from None
    return get(tx, caller, artifact_id)


def page(tx: Tx, caller: Caller, conversation_id: str, paging: Paging) -> Page[Artifact]:
    root_id = access.conversation(tx, caller, conversation_id).root_id
    return artifacts.page(tx, _FILES.params(chat=root_id), paging)


def withdraw(tx: Tx, caller: Caller, artifact_id: str) -> None:
    tx.lock(f"uploads:{caller.user_id}")
    row = _own(tx, caller, artifact_id)
    if row.conversation_id:
        raise Conflict("This file was sent, and goes when its chat is deleted.", code="already_sent")
    artifacts.delete(tx, row)
    blobs.discarded.update(tx, blobs.discarded.need(tx, row.id), due_at=now())


def attach(tx: Tx, caller: Caller, conversation: ConversationRow, ids: list[str]) -> list[Artifact]:
    if ids:
        tx.lock(f"uploads:{caller.user_id}")
    rows = [_own(tx, caller, id) for id in dict.fromkeys(ids)]
    for row in rows:
        if row.conversation_id not in (None, conversation.id):
            raise NotFound("artifact")
        artifacts.update(tx, row, conversation_id=conversation.id, reservation_id=None)
        blobs.keep(tx, row.id)
    return list(rows)


def named(tx: Tx, conversation_id: str, reference: str) -> ArtifactRow | None:
    """By its id, or the newest file with that name."""
    row = artifacts.get(tx, reference.strip())
    if row and row.conversation_id == conversation_id:
        return row
    return artifacts.first(tx, _NEWEST.where(_c.title == file_name(reference)).limit(1), chat=conversation_id)


def newest(tx: Tx, conversation_id: str, count: int) -> list[ArtifactRow]:
    return artifacts.all(tx, _NEWEST.limit(count), chat=conversation_id)


def newest_with_text(tx: Tx, conversation_id: str) -> ArtifactRow | None:
    return artifacts.first(tx, _NEWEST_TEXT, chat=conversation_id)


@hooks.conversation_deleting.add
def _remove(tx: Tx, conversation: ConversationRow) -> None:
    for row in artifacts.by(tx, conversation_id=conversation.id):
        blobs.discard(tx, row.id)
        artifacts.delete(tx, row)
