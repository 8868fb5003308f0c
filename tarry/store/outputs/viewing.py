"""Rows that belong to one person, who can share them only to view: reports and dashboards."""

from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from tarry.domain.base import Page
from tarry.domain.errors import Forbidden, NotFound
from tarry.domain.people import Caller
from tarry.domain.sharing import ShareKind
from tarry.store.accounts import shares
from tarry.store.db.rows import Paging, Rows
from tarry.store.db.transaction import Tx

if TYPE_CHECKING:
    from tarry.store.outputs.dashboards import DashboardRow
    from tarry.store.outputs.reports import ReportRow


def page[Row: (ReportRow, DashboardRow)](
    tx: Tx, caller: Caller, rows: Rows[Row], kind: ShareKind, paging: Paging
) -> Page[Any]:
    visible = sa.or_(rows.c.owner_id == caller.user_id, rows.c.id.in_(shares.ids_for(caller, kind)))
    statement = rows.select().where(rows.c.tenant_id == caller.tenant_id, visible)
    return rows.page(tx, statement, paging, newest_first=True)


def get[Row: (ReportRow, DashboardRow)](
    tx: Tx, caller: Caller, rows: Rows[Row], kind: ShareKind, row_id: str
) -> Row:
    row = rows.need(tx, row_id)
    is_let_in = row.owner_id == caller.user_id or shares.level_of(tx, caller, row.id)
    if row.tenant_id != caller.tenant_id or not is_let_in:
        raise NotFound(kind)
    return row


def own[Row: (ReportRow, DashboardRow)](
    tx: Tx, caller: Caller, rows: Rows[Row], kind: ShareKind, row_id: str
) -> Row:
    row = get(tx, caller, rows, kind, row_id)
    if row.owner_id != caller.user_id:
        raise Forbidden(f"This {kind} is shared with you to view.", code="not_owner")
    return row
