"""One open MCP session, and the one place that decides whether a failed request may have run."""

import asyncio
import contextvars
import logging
import pkgutil
import time
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any

import mcp_types as mcp
from mcp import Client, MCPError
from mcp.client import oauth
from mcp.server import MCPServer, Server

from tarry.config import Settings
from tarry.domain.base import JsonObject
from tarry.domain.connectors import (
    CommandTransport,
    DefinedTransport,
    HttpTransport,
    PythonTransport,
    ToolInfo,
)
from tarry.domain.tool_results import AuthorizationNeeded, ConnectorError, Endpoint, NotRun, OutcomeUnknown
from tarry.tools import over_http
from tarry.tools.defined.server import server_for
from tarry.tools.elicitation import Dialogue, Form
from tarry.tools.grants import GrantStore
from tarry.tools.oauth import asked_in_vain, explain
from tarry.tools.over_command import Command
from tarry.tools.over_http import Delivery, delivery
from tarry.tools.results import name_unknown_blocks, tool_info
from tarry.tools.scrubbing import Scrubber

log = logging.getLogger(__name__)

MAX_TOOLS = 10_000
_CLOSE_SECONDS = 5
_CLIENT = mcp.Implementation(name="tarry", title="Tarry", version=version("tarry"))
# The SDK makes these errors up itself when a reply is lost or unreadable.
_NO_REPLY = (mcp.CONNECTION_CLOSED, mcp.PARSE_ERROR, mcp.INVALID_REQUEST, mcp.REQUEST_TIMEOUT)
_BARE_STATUS = "Server returned an error response"

HeldAnswers = Callable[[], Awaitable[dict[str, JsonObject]]]
_Speaker = tuple[Dialogue, HeldAnswers]
_speaking: contextvars.ContextVar[_Speaker | None] = contextvars.ContextVar("speaking", default=None)


class Stale(NotRun):
    """The server refused the session, not the request. A new session can send it again."""


class ResultTooLarge(OutcomeUnknown):
    pass


class Answered(OutcomeUnknown):
    """The server replied with an error in place of a result."""

    def __init__(self, message: str, error: mcp.ErrorData) -> None:
        super().__init__(message)
        self.error = error


class Session:
    """A task of its own opens and closes the client, so that no caller's cancellation ends another's call."""

    def __init__(self, endpoint: Endpoint, settings: Settings, grants: GrantStore) -> None:
        self.endpoint = endpoint
        self.scrub = Scrubber(endpoint.secrets)
        self.users = 0
        self.used_at = time.monotonic()
        self.retired = False
        """It takes no new user, and closes when the last one leaves."""
        self._settings, self._grants = settings, grants
        self._client: Client | None = None
        self._command: Command | None = None
        self._failure: ConnectorError = NotRun(f"The connection to {endpoint.name} was closed.")
        self._listed = False
        self._speakers: list[_Speaker] = []
        self._settled, self._closing = asyncio.Event(), asyncio.Event()
        self._deadline: asyncio.Timeout | None = None
        self.task = asyncio.create_task(self._run(), context=contextvars.Context())

    def close(self) -> None:
        self.retired = True
        if not self._closing.is_set():
            self._closing.set()
            if not self._settled.is_set():
                self.task.cancel()
            elif self._deadline and not self.task.done():
                self._deadline.reschedule(asyncio.get_running_loop().time() + _CLOSE_SECONDS)

    async def list_tools(self) -> list[ToolInfo]:
        """Raises NotRun: listing changes nothing."""
        client = await self._ready()
        tools: dict[str, ToolInfo] = {}
        cursors: list[str | None] = [None]
        try:
            while client.server_capabilities.tools is not None:
                page = await self._request(lambda: client.list_tools(cursor=cursors[-1]))
                tools |= {tool.name: tool_info(tool, self.scrub) for tool in page.tools}
                # Since 2026-07-28 an empty cursor is a cursor. Older servers send one to mean the end.
                if page.next_cursor is None or not (page.next_cursor or _is_modern(client)):
                    break
                if page.next_cursor in cursors or len(tools) > MAX_TOOLS:
                    raise NotRun(f"{self.endpoint.name} lists tools without end, or over {MAX_TOOLS:,}.")
                cursors.append(page.next_cursor)
        except Answered as error:
            raise NotRun(f"{self.endpoint.name} could not list its tools: {error.message}") from None
        except OutcomeUnknown as error:
            raise Stale(error.message) from None
        self._listed = True
        return list(tools.values())

    async def prepare(self) -> None:
        """Get ready to call. Over HTTP a tool's schema says which of its arguments also travel as headers."""
        client = await self._ready()
        if _is_modern(client) and not self._listed and isinstance(self.endpoint.transport, HttpTransport):
            await self.list_tools()

    async def call(
        self, dialogue: Dialogue, held: HeldAnswers, **request: Any
    ) -> mcp.CallToolResult | mcp.InputRequiredResult:
        client = await self._ready()
        speaker = (dialogue, held)
        self._speakers.append(speaker)
        token = _speaking.set(speaker)
        try:
            result: mcp.CallToolResult | mcp.InputRequiredResult = await self._request(
                lambda: client.session.call_tool(**request, allow_input_required=True)
            )
            return result
        finally:
            _speaking.reset(token)
            self._speakers = [each for each in self._speakers if each is not speaker]

    def form(self, params: mcp.ElicitRequestParams) -> Form:
        return Form.model_validate(self.scrub.json(Form.of(params).model_dump()))

    async def _ready(self) -> Client:
        if not self._settled.is_set():
            await self._settled.wait()
        if self._client is None:
            raise self._failure
        return self._client

    async def _request[T](self, send: Callable[[], Awaitable[T]]) -> T:
        record = Delivery()
        token = delivery.set(record)
        try:
            return await send()
        except Exception as error:
            failure = await self._judge(error, record)
            self.retired |= record.session_lost or not isinstance(failure, Answered)
            raise failure from None
        finally:
            delivery.reset(token)

    async def _run(self) -> None:
        record = Delivery()
        delivery.set(record)
        try:
            async with (
                asyncio.timeout(None) as self._deadline,
                Client(
                    await self._server(),
                    client_info=_CLIENT,
                    elicitation_callback=self._elicit,
                    validate_tool_results=False,
                    cache=None,
                    middleware=[name_unknown_blocks],
                ) as self._client,
            ):
                self._settled.set()
                await self._closing.wait()
        except Exception as error:
            if self._settled.is_set():
                log.debug("The session with %s ended badly: %s", self.endpoint.name, type(error).__name__)
            else:
                self._failure = await self._not_opened(error, record)
        finally:
            self._client, self._deadline, self.retired = None, None, True
            self._settled.set()

    async def _server(self) -> Any:
        endpoint, settings = self.endpoint, self._settings
        match endpoint.transport:
            case HttpTransport(url=url):
                return over_http.connect(url, endpoint, settings, self._grants, self.scrub)
            case CommandTransport(command=argv):
                self._command = Command(argv, endpoint.secrets.env, settings.max_result_bytes, self._retire)
                return self._command.connect()
            case PythonTransport(python=name):
                try:
                    server = await asyncio.to_thread(pkgutil.resolve_name, name)
                except (Exception, SystemExit) as error:
                    raise NotRun(f"{name} could not be imported: {self._quote(repr(error))}") from None
                if not isinstance(server, MCPServer | Server):
                    raise NotRun(f"{name} is not an MCP server (mcp.server.MCPServer).")
                return server
            case DefinedTransport(definition=definition):
                return server_for(definition, endpoint, settings)

    def _retire(self) -> None:
        self.retired = True

    async def _elicit(self, context: object, params: mcp.ElicitRequestParams) -> mcp.ElicitResult:
        """An older server asks from inside a running tool, which cannot be kept waiting for a person."""
        # Over HTTP the question arrives in its call's context. A command does not say which call asks.
        speaking = _speaking.get()
        candidates = [speaking] if speaking else self._speakers
        if len(candidates) == 1:
            (dialogue, held), form = candidates[0], self.form(params)
            dialogue.responses = dialogue.responses or await held()
            if response := dialogue.response_to(form):
                return response
            if not dialogue.open:
                dialogue.open, dialogue.live = [("", form)], True
        return mcp.ElicitResult(action="cancel")

    async def _not_opened(self, error: BaseException, record: Delivery) -> NotRun:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        failure = await self._judge(error, record)
        if isinstance(failure, Answered):
            return NotRun(f"{self.endpoint.name} refused the connection: {failure.message}")
        return failure if isinstance(failure, NotRun) else NotRun(failure.message)

    async def _judge(self, error: BaseException, record: Delivery) -> ConnectorError:
        name = self.endpoint.name
        if isinstance(error, ConnectorError):
            return error
        if isinstance(error, oauth.OAuthError) and (record.refused or record.status is None):
            return await self._unauthorized(error)
        said = self._quote(str(error) or type(error).__name__)
        if record.too_large or (self._command and self._command.overflowed):
            limit = f"{self._settings.max_result_bytes:,} bytes (TARRY_MAX_RESULT_BYTES)"
            kind = ResultTooLarge if record.too_large else OutcomeUnknown
            return kind(f"{name} sent a reply over the limit of {limit}.")
        if record.refused and record.status is None:
            return Stale(f"{name} could not be reached: {self._quote(record.problem or said)}")
        replied = isinstance(error, MCPError) and error.code not in _NO_REPLY and said != _BARE_STATUS
        # A server may also send a tool's own error with status 400, after the tool has started.
        refused = record.refused and not (replied and record.status == 400)
        mismatch = record.refused and getattr(error, "code", 0) == mcp.HEADER_MISMATCH
        if mismatch or (refused and record.session_lost):
            return Stale(f"{name} refused the session: {said}")
        if refused:
            advice = " Check the connector's credentials." if record.status in (401, 403) else ""
            return NotRun(f"{name} refused the request with HTTP {record.status}.{advice or f' {said}'}")
        if (record.status or 0) >= 500:
            return OutcomeUnknown(f"{name} failed with HTTP {record.status}: {said}")
        if isinstance(error, MCPError) and replied:
            return Answered(said, error.error)
        if self._command and self._command.last_words:
            said = f"{said}. It last wrote: {self.scrub.text(self._command.last_words)[-500:].strip()}"
        return OutcomeUnknown(f"{name} gave no result: {said}")

    async def _unauthorized(self, error: oauth.OAuthError) -> NotRun:
        name, secrets = self.endpoint.name, self.endpoint.secrets
        if not isinstance(error, oauth.AuthorizationRequiredError):
            return NotRun(f"Signing in to {name} failed. {self._quote(explain(error))}")
        challenge = error.challenge
        if secrets.headers and not secrets.oauth_client and challenge and not challenge.resource_metadata_url:
            return NotRun(f"{name} refused the request with HTTP 401. Check the connector's credentials.")
        if await asked_in_vain(error):
            return NotRun(f"{name} wants more access than signing in gave you. Ask whoever runs it.")
        wants = "more access" if error.reason == "insufficient_scope" else "you to sign in"
        return AuthorizationNeeded(f"{name} needs {wants}.", challenge.model_dump() if challenge else {})

    def _quote(self, text: str) -> str:
        return self.scrub.text(text)[:2000]


def _is_modern(client: Client) -> bool:
    return client.session.discover_result is not None
