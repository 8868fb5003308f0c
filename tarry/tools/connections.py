"""The one way to a connector's tools."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from tarry.config import Settings
from tarry.domain.base import JsonObject
from tarry.domain.connectors import ToolInfo
from tarry.domain.tool_results import AuthorizationNeeded, Endpoint, InputReply, InputRequest, ToolOutput
from tarry.tools.grants import GrantStore
from tarry.tools.listings import Listings
from tarry.tools.loading import load

if TYPE_CHECKING:
    from tarry.tools.calls import Calls


class Connections:
    def __init__(self, settings: Settings, grants: GrantStore) -> None:
        self._settings, self._grants = settings, grants
        self._listings = Listings(self._fetch, settings.tool_list_seconds)
        self._calls: Calls | None = None

    async def list_tools(self, endpoint: Endpoint, *, fresh: bool = False) -> list[ToolInfo]:
        """The same list object while the tools stay the same. Raises NotRun or AuthorizationNeeded."""
        if self._calls is None:
            await self._load()
        return await self._listings.get(endpoint, fresh)

    async def call(
        self,
        endpoint: Endpoint,
        tool: str,
        arguments: JsonObject,
        *,
        key: str,
        repeatable: bool,
        reply: InputReply | None = None,
        conversation_id: str | None = None,
        on_output: Callable[[str], Awaitable[None]] | None = None,
    ) -> ToolOutput | InputRequest:
        """Raises NotRun or AuthorizationNeeded only when the tool provably did nothing, else OutcomeUnknown.

        Unless it is `repeatable`, a request is sent again only after the server refused it.
        `on_output` receives pieces of a program's output, or a server's progress messages.
        """
        calls = self._calls or await self._load()
        from tarry.tools.calls import Call

        try:
            call = Call(endpoint, tool, arguments, key, repeatable, conversation_id, on_output)
            return await calls.call(call, reply)
        except AuthorizationNeeded:
            self._listings.forget(endpoint)
            raise

    def release(self, endpoint: Endpoint) -> None:
        """Forget an endpoint's tools, and close its session once no call uses it."""
        self._listings.forget(endpoint)
        if self._calls:
            self._calls.pool.release(endpoint)

    async def close(self) -> None:
        await self._listings.close()
        if self._calls:
            await self._calls.pool.close()

    async def _fetch(self, endpoint: Endpoint) -> list[ToolInfo]:
        return await (self._calls or await self._load()).list_tools(endpoint)

    async def _load(self) -> Calls:
        """The MCP library takes most of a second to import."""
        module = await load("tarry.tools.calls")
        self._calls = self._calls or module.Calls(self._settings, self._grants)
        return self._calls
