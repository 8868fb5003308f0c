"""Creating, finding, editing and deleting tasks. `task_work` moves them from status to status."""

from collections.abc import Sequence
from typing import Any

from tarry.domain.base import Page, new_id, now
from tarry.domain.errors import Conflict, Invalid, NotFound, TooLarge
from tarry.domain.people import Caller
from tarry.domain.proposals import Assignee, SubtaskDraft, TaskDraft
from tarry.domain.tasks import NewTask, Party, Task, TaskActivity, TaskDetail, TaskStatus, describe
from tarry.store.accounts import colleagues, shares, sharing
from tarry.store.chat import deleting, repeats, tables
from tarry.store.db.rows import Paging
from tarry.store.db.transaction import Tx
from tarry.store.setup import agents
from tarry.store.work import task_rows, task_work
from tarry.store.work.task_rows import TaskRow, admit, note, tasks, trail

_MOST_SUBTASKS = 50


@shares.kind("task")
def _subject(tx: Tx, id: str) -> shares.Subject:
    task = tasks.need(tx, id)
    runs = tuple(each.conversation_id for each in tasks.by(tx, family_id=id) if each.conversation_id)
    refusal = "A subtask is shared with its task. Share that." if task.parent_id else None
    return shares.Subject(task.tenant_id, task.owner_id, task.title, f"/tasks/{id}", runs, refusal=refusal)


def page(
    tx: Tx,
    caller: Caller,
    paging: Paging,
    statuses: list[TaskStatus],
    assigned_to_me: bool,
    query: str | None,
) -> Page[Task]:
    """Subtasks are listed only by a search, or where they are the caller's to do."""
    c = tasks.c
    statement = tasks.select().where(task_rows.visible_to(caller))
    if assigned_to_me:
        statement = statement.where(c.assignee_id == caller.user_id)
    if query:
        statement = statement.where(c.title.icontains(query, autoescape=True))
    if not (assigned_to_me or query):
        statement = statement.where(c.parent_id.is_(None))
    if statuses:
        statement = statement.where(c.status.in_(statuses))
    return tasks.page(tx, statement, paging, newest_first=True)


def detail(tx: Tx, caller: Caller, task_id: str) -> TaskDetail:
    task = admit(tx, caller, task_id)
    run = task_work.conversation_of(tx, task)
    return TaskDetail(
        **dict(task),
        subtasks=list(task_rows.subtasks(tx, task)),
        parent_title=tasks.need(tx, task.parent_id).title if task.parent_id else None,
        access=task_rows.access_of(tx, caller, task) or "view",
        active_turn_id=run.active_turn_id if run else None,
    )


def activity(tx: Tx, caller: Caller, task_id: str, paging: Paging) -> Page[TaskActivity]:
    return trail.page(tx, trail.select().where(trail.c.task_id == admit(tx, caller, task_id).id), paging)


def check(tx: Tx, caller: Caller, draft: TaskDraft) -> None:
    """Raises unless the caller could create this task, and start it."""
    for part in (draft, *draft.subtasks):
        _party(tx, caller, part.assignee)
    _need_room(tx, [draft, *draft.subtasks])


def _need_room(tx: Tx, family: Sequence[Task | SubtaskDraft]) -> None:
    """Its agent reads the whole family at once."""
    limit = tx.settings.max_message_bytes // 2
    if sum(len(describe(part).encode()) for part in family) > limit:
        raise TooLarge(f"A task with its subtasks may hold {limit:,} bytes, half of TARRY_MAX_MESSAGE_BYTES.")


def create(tx: Tx, caller: Caller, new: NewTask, request_key: str | None = None) -> TaskDetail:
    if request_key:
        request_key = _scoped(caller, request_key)
        tx.lock(f"task:{request_key}")
    check(tx, caller, new)
    parent = admit(tx, caller, new.parent_id, "continue") if new.parent_id else None
    for earlier in tasks.by(tx, request_key=request_key) if request_key else ():
        if (earlier.title, earlier.parent_id) != (new.title, new.parent_id):
            raise Invalid("This Idempotency-Key was used for another request.", code="key_reused")
        return detail(tx, caller, earlier.id)
    if parent:
        if parent.parent_id or new.subtasks:
            raise Invalid("A subtask cannot have subtasks of its own.")
        if len(task_rows.subtasks(tx, parent)) >= _MOST_SUBTASKS:
            raise Conflict(f"A task may have {_MOST_SUBTASKS} subtasks.", code="too_many")
        _need_room(tx, [*tasks.by(tx, family_id=parent.id), new])
        note(tx, parent, caller.person, "edited", "subtasks", briefed=False)
    task = _insert(tx, caller, new, parent, request_key)
    for subtask in new.subtasks:
        _insert(tx, caller, subtask, task, None)
    if new.start:
        task_work.start(tx, caller, task.id)
    return detail(tx, caller, task.id)


def _scoped(caller: Caller, request_key: str) -> str:
    return f"{caller.user_id}:{caller.tenant_id}:{request_key}"


@repeats.known.add
def _is_repeat(tx: Tx, caller: Caller, operation: str, key: str) -> bool:
    return operation == "create_task" and bool(tasks.by(tx, request_key=_scoped(caller, key)))


def _insert(
    tx: Tx, caller: Caller, draft: SubtaskDraft, parent: TaskRow | None, request_key: str | None
) -> TaskRow:
    id, owner, assignee = (
        new_id(),
        parent.owner if parent else caller.person,
        _party(tx, caller, draft.assignee),
    )
    task = TaskRow(
        **draft.model_dump(include=set(SubtaskDraft.model_fields) - {"assignee"}),
        id=id,
        tenant_id=caller.tenant_id,
        parent_id=parent.id if parent else None,
        family_id=parent.id if parent else id,
        owner=owner,
        owner_id=owner.id,
        assignee=assignee,
        assignee_id=assignee.id if assignee else None,
        request_key=request_key,
        created_at=now(),
        updated_at=now(),
    )
    note(tx, tasks.insert(tx, task), caller.person, "created")
    return task


def _party(tx: Tx, caller: Caller, assignee: Assignee | None) -> Party | None:
    if assignee is None:
        return None
    try:
        if assignee.kind == "person":
            return Party(kind="person", id=assignee.id, name=colleagues.get(tx, caller, assignee.id).name)
        return Party(kind="agent", id=assignee.id, name=agents.usable(tx, caller, assignee.id).name)
    except NotFound, Conflict:
        raise Invalid(
            "assignee: choose a member of this tenant, or an active agent that you can use.",
            code="bad_assignee",
        ) from None


def update(tx: Tx, caller: Caller, task_id: str, changes: dict[str, Any]) -> TaskDetail:
    task = admit(tx, caller, task_id, "continue")
    edits = {
        name: value for name, value in changes.items() if name != "assignee" and getattr(task, name) != value
    }
    if edits:
        note(
            tx,
            task,
            caller.person,
            "edited",
            ", ".join(sorted(edits)).replace("_", " "),
            **edits,
            briefed=False,
        )
        tasks.update(tx, tasks.need(tx, task.family_id), briefed=False)
        _need_room(tx, tasks.by(tx, family_id=task.family_id))
    if "assignee" not in changes or getattr(changes["assignee"], "id", None) == task.assignee_id:
        return detail(tx, caller, task_id)
    before = detail(tx, caller, task_id)
    _assign(tx, caller, task, _party(tx, caller, changes["assignee"]))
    if task_rows.access_of(tx, caller, task):
        return detail(tx, caller, task_id)
    return before.model_copy(update={"assignee": task.assignee})  # they have given it away


def _assign(tx: Tx, caller: Caller, task: TaskRow, assignee: Party | None) -> None:
    task_work.need_idle(tx, task)
    former, (id, name) = task.assignee, (assignee.id, assignee.name) if assignee else (None, "")
    status = "todo" if task.status == "in_progress" else task.status
    note(
        tx,
        task,
        caller.person,
        "assigned",
        name,
        assignee=assignee,
        assignee_id=id,
        briefed=False,
        status=status,
    )
    task_work.retarget(tx, task)
    if former and former.kind == "person":
        sharing.enforce(tx, _subject(tx, task.family_id), [former.id])


def delete(tx: Tx, caller: Caller, task_id: str) -> None:
    task = admit(tx, caller, task_id, "own")
    doomed = [(each.id, each.conversation_id) for each in (*task_rows.subtasks(tx, task), task)]
    for id, conversation_id in doomed:
        if conversation_id:
            deleting.erase(tx, tables.conversations.need(tx, conversation_id))
        tasks.delete(tx, tasks.need(tx, id))
    shares.forget(tx, task_id)
    if task.parent_id and task.assignee and task.assignee.kind == "person":
        sharing.enforce(tx, _subject(tx, task.family_id), [task.assignee.id])
