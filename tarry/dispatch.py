"""Keeps Temporal in step with the database: delivers the outbox, and reconciles what went astray."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from temporalio.api.enums.v1 import IndexedValueType, PendingActivityState
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.client import (
    AsyncActivityCancelledError,
    Client,
    WorkflowExecutionStatus,
    WorkflowFailureError,
    WorkflowHandle,
)
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import ApplicationError, WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from tarry.activities.services import Services
from tarry.domain.base import now
from tarry.domain.errors import Unavailable
from tarry.domain.turns import ACTIVE
from tarry.store.chat import outbox, tables, turns
from tarry.store.chat.outbox import OutboxRow
from tarry.store.chat.progress import TurnOver
from tarry.store.chat.tables import TurnRow
from tarry.store.db import blobs
from tarry.store.db.transaction import Tx
from tarry.store.work import automations
from tarry.workflows.payloads import Run, Wake
from tarry.workflows.policies import SEARCH_ATTRIBUTES, labels

log = logging.getLogger(__name__)

_RPC_TIMEOUT = timedelta(seconds=10)
_NONDETERMINISM = "TMPRL1100"  # Temporal's code for it
_SWEEP_SECONDS = 1
_HEAD_START_SECONDS = 0.008
"""A first step that has begun ahead of its workflow gets the processor until its request is out."""
_BURST_SECONDS = 10
"""The longest that this lasts in a burst, when such steps wait in line for the database."""
_REGISTRATION_SECONDS = 15  # Temporal refreshes its cache of namespaces every few seconds
_GRACE = timedelta(seconds=2)
"""How long a row is left to the process that wrote it."""
_CHECKS_PER_PASS = {"running": 100, "waiting": 10}
"""The reconciler walks the active turns in a circle, so its cost does not grow with their number."""


class Dispatcher:
    def __init__(self, client: Client, services: Services, *, tagged: bool) -> None:
        self._client, self._db, self._blobs, self._settings = (
            client,
            services.db,
            services.blobs,
            services.settings,
        )
        self._delivering: dict[str, tuple[OutboxRow, asyncio.Task[None]]] = {}
        self._delivered: set[str] = set()
        self._checked_up_to = dict.fromkeys(_CHECKS_PER_PASS, "")
        self._started = now()
        self._run = Run("", self._settings.heartbeat_timeout, self._settings.max_history_events, tagged)

    async def run(self) -> None:
        self._db.on_commit.append(self._deliver_new)
        try:
            await asyncio.gather(
                self._every(_SWEEP_SECONDS, self._sweep),
                self._every(_SWEEP_SECONDS, self._delete_discarded_blobs),
                self._every(self._settings.reconcile_seconds, self._reconcile),
                *([self._retry_dead_activities()] if self._settings.is_alone else []),
            )
        finally:
            self._db.on_commit.remove(self._deliver_new)

    async def _every(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await work()
            except (RPCError, Unavailable) as error:
                log.warning("Work is delayed: %s", error)
            except Exception:
                log.exception("A background pass failed")
            await asyncio.sleep(seconds)

    def _deliver_new(self, tx: Tx) -> None:
        self._deliver_soon(tx.outbox)

    def _deliver_soon(self, rows: list[OutboxRow]) -> None:
        for row in rows:
            if row.id not in self._delivering and row.id not in self._delivered:
                self._delivering[row.id] = row, asyncio.create_task(self._deliver(row))

    async def _deliver(self, row: OutboxRow) -> None:
        if row.action == "start" and self._settings.is_alone:
            await asyncio.sleep(_HEAD_START_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_BURST_SECONDS):
                    await self._db.until_caught_up()
        try:
            await (self._start(row) if row.action == "start" else self._wake(row))
            self._delivered.add(row.id)
        except (RPCError, Unavailable) as error:
            log.warning("%s is delayed: %s", row.workflow_id, error)
        finally:
            del self._delivering[row.id]

    async def _sweep(self) -> None:
        if delivered := list(self._delivered):
            await self._db.write(outbox.remove, delivered)
            self._delivered.difference_update(delivered)
        self._deliver_soon(await self._db.glance(outbox.older_than, max(now() - _GRACE, self._started)))

    async def _delete_discarded_blobs(self) -> None:
        if keys := await self._db.glance(blobs.some_discarded):
            await asyncio.gather(*map(self._blobs.delete, keys))
            await self._db.write(blobs.forget, keys)

    async def _start(self, row: OutboxRow, *, again: bool = False) -> None:
        reuse = WorkflowIDReusePolicy.ALLOW_DUPLICATE if again else WorkflowIDReusePolicy.REJECT_DUPLICATE
        run = replace(self._run, id=row.subject_id)
        with suppress(WorkflowAlreadyStartedError):
            await self._client.start_workflow(
                row.workflow,
                run,
                id=row.workflow_id,
                task_queue=self._settings.task_queue,
                id_reuse_policy=reuse,
                request_eager_start=True,
                rpc_timeout=_RPC_TIMEOUT,
                **labels(run, row.tenant_id, row.agent_id, row.kind or row.workflow),
            )

    async def _wake(self, row: OutboxRow) -> None:
        handle = self._client.get_workflow_handle(row.workflow_id)
        try:
            await handle.signal("wake", Wake(row.call_id), rpc_timeout=_RPC_TIMEOUT)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            turn = await self._db.read(tables.turns.get, row.subject_id)
            if turn and turn.status in ACTIVE:
                await self._check(turn)

    async def _reconcile(self) -> None:
        if overdue := await self._db.read(automations.overdue):
            await self._db.write(automations.restore, overdue)
        for status, count in _CHECKS_PER_PASS.items():
            found = await self._db.read(turns.active_after, status, self._checked_up_to[status], count)
            self._checked_up_to[status] = found[-1].id if len(found) == count else ""
            on_their_way = {row.subject_id for row, _ in self._delivering.values()}
            for turn in found:
                if turn.started_at and turn.started_at < now() - _GRACE and turn.id not in on_their_way:
                    await self._check(turn)

    async def _check(self, turn: TurnRow) -> None:
        """Rebuild an active turn's workflow if it is lost. Termination runs no clean-up, so do that here."""
        try:
            handle = self._client.get_workflow_handle(turn.workflow_id)
            status = (await handle.describe(rpc_timeout=_RPC_TIMEOUT)).status
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            status = None
        with suppress(TurnOver):
            if status in (WorkflowExecutionStatus.TERMINATED, WorkflowExecutionStatus.CANCELED):
                await self._db.write(turns.halt, turn.id, "An operator ended this run.")
            elif status == WorkflowExecutionStatus.FAILED and not await _is_from_another_build(handle):
                await self._db.write(turns.fail, turn.id, "This turn's workflow failed. Retry it.")
            elif status not in (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW):
                latest = await self._db.read(tables.turns.get, turn.id)
                if latest and latest.status in ACTIVE:
                    await self._start(await self._db.read(outbox.restart_of, latest), again=True)

    async def _retry_dead_activities(self) -> None:
        """Fail what the last process left running, instead of waiting for its heartbeats to lapse."""

        async def retry(turn: TurnRow) -> None:
            with suppress(RPCError, AsyncActivityCancelledError):
                workflow = self._client.get_workflow_handle(turn.workflow_id)
                described = await workflow.describe(rpc_timeout=_RPC_TIMEOUT)
                for pending in described.raw_description.pending_activities:
                    began = pending.last_started_time.ToDatetime(self._started.tzinfo)
                    if (
                        pending.state == PendingActivityState.PENDING_ACTIVITY_STATE_STARTED
                        and began < self._started
                    ):
                        handle = self._client.get_async_activity_handle(
                            workflow_id=turn.workflow_id,
                            run_id=described.run_id,
                            activity_id=pending.activity_id,
                        )
                        soon = timedelta(milliseconds=1)
                        crash = ApplicationError("Its process died.", type="Crash", next_retry_delay=soon)
                        await handle.fail(crash, rpc_timeout=_RPC_TIMEOUT)

        await asyncio.gather(*map(retry, await self._db.read(turns.active_after, "running", "", 1000)))


async def _is_from_another_build(handle: WorkflowHandle[object, object]) -> bool:
    """Whether a failed run's history could not be replayed. A new run has none, and carries the turn on."""
    try:
        await handle.result(follow_runs=False, rpc_timeout=_RPC_TIMEOUT)
    except WorkflowFailureError as error:
        return _NONDETERMINISM in str(error.cause)
    return False


async def register_search_attributes(client: Client) -> bool:
    """Whether an outside namespace has them, or could be given them. On Temporal Cloud an admin adds them."""
    wanted = {key.name: IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD for key in SEARCH_ATTRIBUTES}
    query = " AND ".join(f"{name} = ''" for name in wanted)
    for _ in range(_REGISTRATION_SECONDS):
        with suppress(RPCError):
            await client.count_workflows(query, rpc_timeout=_RPC_TIMEOUT)
            return True
        try:
            request = AddSearchAttributesRequest(namespace=client.namespace, search_attributes=wanted)
            await client.operator_service.add_search_attributes(request, timeout=_RPC_TIMEOUT)
        except RPCError as error:
            if error.status != RPCStatusCode.ALREADY_EXISTS:
                break
        await asyncio.sleep(1)
    log.warning("Runs are not tagged. Add the Keyword search attributes %s, and restart.", ", ".join(wanted))
    return False
