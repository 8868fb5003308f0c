"""Puts the server together: its tools at /mcp, its pages, and the clock that drives rollouts."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from . import rollout
from .drafting import Drafting
from .fleet import Fleet
from .fleet_actions import FleetActions
from .gate import READ_ONLY, add_gated
from .pages import Pages
from .plan_actions import PlanActions

RIGHTS = APPROVE, EXECUTE, MANAGE = "approve-plans", "execute-plans", "manage-fleet"
TICK_SECONDS = 0.5

logger = logging.getLogger(__name__)


def create_server(fleet: Fleet, base_url: str) -> MCPServer:
    server = MCPServer("change-plans", title="Change plans", log_level=None)

    drafts = Drafting(fleet, base_url)
    harmless = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
    for read in (drafts.get_fleet, drafts.read_file, drafts.list_plans, drafts.get_plan):
        server.add_tool(read, annotations=READ_ONLY, structured_output=False)
    for draft in (drafts.draft_plan, drafts.revise_draft):
        server.add_tool(draft, annotations=harmless, structured_output=False)

    plans = PlanActions(fleet, base_url)
    add_gated(server, fleet, plans.submit_plan, plans.report)
    add_gated(server, fleet, plans.compile_plan, plans.report)
    add_gated(server, fleet, plans.approve_plan, plans.report, right=APPROVE)
    add_gated(server, fleet, plans.reject_plan, plans.report, right=APPROVE)
    add_gated(server, fleet, plans.execute_plan, plans.report, right=EXECUTE, destructive=True)
    add_gated(server, fleet, plans.retry_plan, plans.report, right=APPROVE, destructive=True)
    add_gated(server, fleet, plans.cancel_execution, plans.report, right=EXECUTE)
    add_gated(server, fleet, plans.delete_plan, plans.report, right=APPROVE, destructive=True)

    hosts = FleetActions(fleet, f"{base_url}/")
    add_gated(server, fleet, hosts.create_host_group, hosts.report, right=MANAGE)
    add_gated(server, fleet, hosts.add_hosts_to_group, hosts.report, right=MANAGE)
    add_gated(server, fleet, hosts.remove_host_from_group, hosts.report, right=MANAGE, destructive=True)
    add_gated(server, fleet, hosts.revoke_enrollment_token, hosts.report, right=MANAGE, destructive=True)
    return server


def create_app(fleet: Fleet, base_url: str) -> Starlette:
    """For loopback. Tools need the bearer token, since a client that has it can skip every card."""
    server = create_server(fleet, base_url)
    tools = server.streamable_http_app(stateless_http=True, json_response=True)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        clock = asyncio.create_task(_drive_rollouts(fleet))
        try:
            async with server.session_manager.run():
                yield
        finally:
            clock.cancel()

    pages = Pages(fleet)
    return Starlette(
        routes=[
            Route("/", pages.overview),
            Route("/plans/{plan_id}", pages.plan),
            Route("/mcp", _BearerOnly(tools, fleet.bearer_token())),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
        lifespan=lifespan,
    )


@dataclass(frozen=True)
class _BearerOnly:
    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "")
        if secrets.compare_digest(given.encode(), f"Bearer {self.token}".encode()):
            await self.app(scope, receive, send)
        else:
            await PlainTextResponse("Send this server's bearer token.", 401)(scope, receive, send)


async def _drive_rollouts(fleet: Fleet) -> None:
    while True:
        try:
            await asyncio.to_thread(rollout.advance, fleet)
        except OSError, ValueError:
            logger.exception("The fleet's state could not be read or saved")
        await asyncio.sleep(TICK_SECONDS)
