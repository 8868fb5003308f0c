"""The tools of one turn: the built-in ones that apply, and what its connectors list right now."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from cachetools import LRUCache, TTLCache

from tarry.activities.calls.builtin import builtins
from tarry.activities.calls.tool import Tool, builtin_tool, connector_tools
from tarry.activities.scene import Scene
from tarry.activities.services import Services
from tarry.domain.connectors import ToolInfo
from tarry.domain.prompts import OfferedTool
from tarry.domain.tool_results import ConnectorError, Endpoint
from tarry.store.db.transaction import Tx
from tarry.store.setup import connectors
from tarry.store.setup.connectors import ConnectorRow

_Listing = Sequence[ToolInfo] | ConnectorError


@dataclass
class Toolbox:
    tools: dict[str, Tool] = field(default_factory=dict)
    """By alias, denied ones included."""
    offered: list[OfferedTool] = field(default_factory=list)
    size: int = 0
    """Of what is offered, in characters."""
    withheld: set[str] = field(default_factory=set)
    """Built-in tools that only Tarry itself may call in this turn."""
    briefings: list[str] = field(default_factory=list)
    failures: dict[str, tuple[Endpoint, ConnectorError]] = field(default_factory=dict)
    """By connector id: why its tools could not be listed."""

    def find(self, name: str, *, scripted: bool = False) -> Tool | None:
        """By alias, as `connector.tool`, or by a bare name that only one tool has."""
        if name in self.tools and (scripted or name not in self.withheld):
            return self.tools[name]
        named = [
            tool
            for tool in self.tools.values()
            if tool.endpoint and name in (tool.name, f"{tool.endpoint.name}.{tool.name}")
        ]
        return named[0] if len(named) == 1 else None

    def searchable(self) -> list[Tool]:
        return [tool for tool in self.tools.values() if tool.endpoint and tool.permission != "deny"]


class Toolboxes:
    """Builds a turn's toolbox again only when something that it depends on has changed."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._connectors: LRUCache[tuple[str, int, str], tuple[ConnectorRow, Endpoint]] = LRUCache(512)
        self._built: TTLCache[str, tuple[object, Toolbox]] = TTLCache(512, ttl=120)

    async def of(self, scene: Scene) -> Toolbox:
        usable = [id for id in scene.connector_ids if id in scene.usable_connectors]
        reached = [await self._reach(scene, id) for id in usable]
        listings = await self._list([endpoint for _, endpoint in reached])
        chat = (scene.root.doubted, scene.conversation.revealed, scene.usable_connectors)
        inputs = (scene.turn.tools_version, chat, reached, listings)
        built = self._built.get(scene.turn.id)
        if built and built[0] == inputs:
            return built[1]
        toolbox = Toolbox()
        for (row, endpoint), listing in zip(reached, listings, strict=True):
            if isinstance(listing, ConnectorError):
                toolbox.failures[row.id] = (endpoint, listing)
            else:
                toolbox.tools.update(
                    {tool.alias: tool for tool in connector_tools(scene, row, endpoint, listing)}
                )
        await self._services.db.glance(_complete, scene, toolbox)
        self._built[scene.turn.id] = (inputs, toolbox)
        return toolbox

    async def _reach(self, scene: Scene, connector_id: str) -> tuple[ConnectorRow, Endpoint]:
        def load(tx: Tx) -> tuple[ConnectorRow, Endpoint]:
            row = connectors.get(tx, scene.caller, connector_id)
            return row, connectors.endpoint(tx, row, scene.caller.user_id)

        key = (connector_id, scene.usable_connectors[connector_id], scene.caller.user_id)
        reached = self._connectors[key] = self._connectors.get(key) or await self._services.db.read(load)
        return reached

    async def _list(self, endpoints: list[Endpoint]) -> list[_Listing]:
        async def one(endpoint: Endpoint) -> _Listing:
            try:
                return await self._services.connections.list_tools(endpoint)
            except ConnectorError as error:
                return error

        if len(endpoints) < 2:
            return [await one(endpoint) for endpoint in endpoints]
        return await asyncio.gather(*map(one, endpoints))


def _complete(tx: Tx, scene: Scene, toolbox: Toolbox) -> None:
    """Add the built-in tools, and choose what the model is shown."""
    shown = toolbox.searchable()
    too_many = len(shown) > tx.settings.max_offered_tools
    if too_many:
        sources = ", ".join(dict.fromkeys(tool.endpoint.name for tool in shown if tool.endpoint))
        toolbox.briefings.append(
            f"You have {len(shown)} more tools, from {sources}. Use find_tools to get them."
        )
        shown = [tool for tool in shown if tool.alias in scene.conversation.revealed]
    for builtin in builtins().values():
        tool = toolbox.tools[builtin.name] = builtin_tool(scene, builtin)
        if tool.permission == "deny":
            continue
        briefing = builtin.offer and builtin.offer(tx, scene)
        if briefing is None or (builtin.name == "find_tools" and not too_many):
            toolbox.withheld.add(builtin.name)
        else:
            shown.append(tool)
            toolbox.briefings.append(briefing)
    toolbox.offered = [OfferedTool(tool.alias, tool.description, tool.schema) for tool in shown]
    toolbox.size = sum(len(tool.alias) + len(tool.description) + len(str(tool.schema)) for tool in shown)
