"""A2A over JSON-RPC. A task is a turn, and its context is the conversation."""

import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, NoReturn

from a2a import helpers
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.request_handler import RequestHandler
from a2a.types import a2a_pb2 as a2a
from a2a.utils import errors
from fastapi import Request
from pydantic import ValidationError

from tarry.api.protocols.following import Exchange, describe, pending, why_unanswered
from tarry.api.routing import services_of
from tarry.domain.agents import Agent
from tarry.domain.errors import Invalid, NotFound, TarryError
from tarry.domain.events import TextDelta, TextReset
from tarry.domain.interrupts import Answer
from tarry.domain.people import Caller
from tarry.domain.turns import ENDED, Turn
from tarry.store.chat import access, answers, exchanges, messages, snapshots, tables
from tarry.store.chat.messages import Accepted
from tarry.store.db.rows import Paging
from tarry.store.db.transaction import Tx

log = logging.getLogger(__name__)

# The library logs a caller's mistakes, these two as errors with a traceback. The caller is told of each.
_CALLERS_MISTAKES = ("Failed to validate base JSON-RPC request", "Failed to parse request params")
logging.getLogger("a2a").setLevel(logging.ERROR)
logging.getLogger("a2a.server.routes.jsonrpc_dispatcher").addFilter(
    lambda line: line.msg not in _CALLERS_MISTAKES
)

_STATES = {
    "queued": a2a.TASK_STATE_SUBMITTED,
    "completed": a2a.TASK_STATE_COMPLETED,
    "stopped": a2a.TASK_STATE_CANCELED,
    "failed": a2a.TASK_STATE_FAILED,
}
_HOW_TO_ANSWER = 'Answer with a data part: {"interrupt_id", "digest"} and a "decision" or "answers".'
_Update = a2a.Task | a2a.TaskStatusUpdateEvent | a2a.TaskArtifactUpdateEvent


def card_of(agent: Agent, base_url: str) -> a2a.AgentCard:
    description = agent.description or agent.name
    examples = [prompt for group in agent.suggestions for prompt in group.prompts]
    bearer = a2a.SecurityScheme(http_auth_security_scheme=a2a.HTTPAuthSecurityScheme(scheme="bearer"))
    return a2a.AgentCard(
        name=agent.name,
        description=description,
        version=version("tarry"),
        supported_interfaces=[
            a2a.AgentInterface(
                url=f"{base_url}/a2a/{agent.id}", protocol_binding="JSONRPC", protocol_version="1.0"
            )
        ],
        capabilities=a2a.AgentCapabilities(streaming=True),
        security_schemes={"token": bearer},
        security_requirements=[a2a.SecurityRequirement(schemes={"token": a2a.StringList()})],
        default_input_modes=["text/plain", "application/json"],
        default_output_modes=["text/plain", "application/json"],
        skills=[
            a2a.AgentSkill(
                id=agent.id,
                name=agent.name,
                description=description,
                tags=agent.labels or ["chat"],
                examples=examples,
            )
        ],
    )


@contextmanager
def _as_a2a_errors() -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise errors.TaskNotFoundError(message=error.message) from None
    except TarryError as error:
        raise (errors.InternalError if error.status >= 500 else errors.InvalidParamsError)(
            message=error.message
        ) from None
    except ValidationError as error:
        raise errors.InvalidParamsError(message=f"{error.errors()[0]['msg']}. {_HOW_TO_ANSWER}") from None
    except errors.A2AError:
        raise
    except Exception:
        # The library would send the caller the exception's own text.
        log.exception("An A2A request failed")
        raise errors.InternalError(message="The request failed. The server's log has the reason.") from None


def _accept(tx: Tx, caller: Caller, agent: Agent, message: a2a.Message) -> Accepted:
    data = helpers.get_data_parts(message.parts)
    if message.task_id:
        accepted = exchanges.from_now(tx, caller, message.task_id)
        if not data or not all(
            isinstance(part, dict) and isinstance(part.get("interrupt_id"), str) for part in data
        ):
            raise Invalid(f"Text is never an answer to a card. {_HOW_TO_ANSWER}")
        for part in data:
            card = answers.get(tx, caller, part.pop("interrupt_id"))
            if card.turn_id != accepted.turn_id:
                raise NotFound("interrupt")
            answers.answer(tx, caller, card.id, Answer.model_validate(part))
        return accepted
    if not all(part.HasField("text") for part in message.parts):
        raise Invalid("Only text can start a task. Attach files through /api/v1/uploads.")
    chat: dict[str, Any] = {}
    if context := message.context_id:
        row = tables.conversations.get(tx, context)
        is_ours = row and access.access_of(tx, caller, row)
        chat = {"conversation_id": context} if is_ours else {"key": tx.vault.digest("a2a", agent.id, context)}
    key = tx.vault.digest("a2a message", message.message_id) if message.message_id else None
    return exchanges.say(tx, caller, agent.id, helpers.get_message_text(message), key, **chat)


class Handler(RequestHandler):
    def __init__(self, request: Request, caller: Caller, agent: Agent) -> None:
        self._request, self._caller, self._agent, self._db = request, caller, agent, services_of(request).db

    def _status(self, turn: Turn) -> a2a.TaskStatus:
        state, parts = _STATES.get(turn.status, a2a.TASK_STATE_WORKING), []
        if turn.status == "failed":
            parts = [helpers.new_text_part(why_unanswered(turn))]
        elif turn.status not in ENDED and (cards := pending(turn)):
            signs_in = all(card.kind == "authorization" for card in cards)
            state = a2a.TASK_STATE_AUTH_REQUIRED if signs_in else a2a.TASK_STATE_INPUT_REQUIRED
            how = (
                f"Sign in at {self._db.settings.base_url}/c/{turn.conversation_id}"
                if signs_in
                else _HOW_TO_ANSWER
            )
            parts = [helpers.new_text_part("\n".join([*map(describe, cards), how]))]
            shown = {"kind", "digest", "tool", "connector", "risk", "arguments", "card", "subagent"}
            for card in cards:
                parts.append(
                    helpers.new_data_part(
                        {"interrupt_id": card.id, **card.model_dump(mode="json", include=shown)}
                    )
                )
        message = (
            helpers.new_message(parts, context_id=turn.conversation_id, task_id=turn.id) if parts else None
        )
        return a2a.TaskStatus(state=state, message=message)

    def _task(self, turn: Turn) -> a2a.Task:
        artifacts = [_answer(turn.id, turn.text)] if turn.text else []
        return a2a.Task(
            id=turn.id, context_id=turn.conversation_id, status=self._status(turn), artifacts=artifacts
        )

    async def _turn(self, task_id: str) -> Turn:
        return await self._db.read(snapshots.turn, self._caller, task_id)

    async def _follow(self, task_id: str) -> AsyncGenerator[_Update]:
        def look(tx: Tx) -> tuple[Turn, Accepted]:
            return snapshots.turn(tx, self._caller, task_id), exchanges.from_now(tx, self._caller, task_id)

        turn, accepted = await self._db.read(look)
        yield self._task(turn)
        if turn.status in ENDED:
            return
        ids: dict[str, Any] = {"task_id": turn.id, "context_id": turn.conversation_id}
        exchange, texts = (
            Exchange(self._request, self._caller, accepted),
            {step.index: step.text for step in turn.steps},
        )
        has_artifact = bool(turn.text)
        async for event in exchange.events():
            if isinstance(event, TextDelta):
                texts[event.step] = texts.get(event.step, "") + event.text
                yield a2a.TaskArtifactUpdateEvent(
                    **ids, artifact=_answer(turn.id, event.text), append=has_artifact
                )
                has_artifact = True
            elif isinstance(event, TextReset):
                texts[event.step] = ""
                yield a2a.TaskArtifactUpdateEvent(**ids, artifact=_answer(turn.id, "".join(texts.values())))
        yield a2a.TaskStatusUpdateEvent(**ids, status=self._status(await exchange.turn()))

    async def on_message_send(self, params: a2a.SendMessageRequest, context: ServerCallContext) -> a2a.Task:
        with _as_a2a_errors():
            accepted = await self._db.write(_accept, self._caller, self._agent, params.message)
            exchange = Exchange(self._request, self._caller, accepted)
            return self._task(
                await (exchange.turn() if params.configuration.return_immediately else exchange.rest())
            )

    async def on_message_send_stream(
        self, params: a2a.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[_Update]:
        with _as_a2a_errors():
            accepted = await self._db.write(_accept, self._caller, self._agent, params.message)
            async for update in self._follow(accepted.turn_id):
                yield update

    async def on_subscribe_to_task(
        self, params: a2a.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[_Update]:
        with _as_a2a_errors():
            if (await self._turn(params.id)).status in ENDED:
                raise errors.UnsupportedOperationError(message="This task has ended. Get it instead.")
            async for update in self._follow(params.id):
                yield update

    async def on_get_task(self, params: a2a.GetTaskRequest, context: ServerCallContext) -> a2a.Task:
        with _as_a2a_errors():
            return self._task(await self._turn(params.id))

    async def on_list_tasks(
        self, params: a2a.ListTasksRequest, context: ServerCallContext
    ) -> a2a.ListTasksResponse:
        if params.status or params.HasField("status_timestamp_after"):
            raise errors.UnsupportedOperationError(message="Tasks can be listed by context only.")
        paging = Paging(params.page_token or None, min(max(params.page_size, 0), 100) or 50)
        with _as_a2a_errors():
            found = (self._caller, self._agent.id, params.context_id or None, paging)
            ids, cursor = await self._db.scan(exchanges.turn_ids, *found)
            tasks = [self._task(await self._turn(id)) for id in ids]
        return a2a.ListTasksResponse(tasks=tasks, next_page_token=cursor or "", page_size=paging.limit)

    async def on_cancel_task(self, params: a2a.CancelTaskRequest, context: ServerCallContext) -> a2a.Task:
        with _as_a2a_errors():
            if (await self._turn(params.id)).status in ("completed", "failed"):
                raise errors.TaskNotCancelableError(message="This task has already ended.")
            await self._db.write(messages.stop, self._caller, params.id)
            return self._task(await self._turn(params.id))

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.ExtendedAgentCardNotConfiguredError

    async def _no_push(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError(message="Register a Tarry webhook instead.")

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push


def _answer(turn_id: str, text: str) -> a2a.Artifact:
    return a2a.Artifact(artifact_id=f"{turn_id}-answer", name="answer", parts=[helpers.new_text_part(text)])
