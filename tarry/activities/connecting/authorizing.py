"""Takes a person through OAuth for a connector, from the first click to the stored grant."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from tarry.activities.connecting import connector_setup
from tarry.activities.services import Services
from tarry.domain.connectors import Grant
from tarry.domain.errors import Conflict, NotFound, Unavailable
from tarry.domain.people import Caller
from tarry.domain.tool_results import Endpoint
from tarry.store.setup import authorizations, connectors, grants
from tarry.store.setup.authorizations import Intent
from tarry.tools.loading import load

if TYPE_CHECKING:
    from tarry.tools.oauth import Authorization

START_PATH = "/api/v1/oauth/start"


async def begin(services: Services, caller: Caller, intent: Intent, base_url: str) -> str:
    """The address to open. Without a browser to bind the flow to, it is one that will begin in a browser."""
    if await services.db.read(authorizations.in_browser, caller):
        return await start(services, caller, intent, base_url)
    endpoint = await services.db.read(authorizations.endpoint, caller, intent.connector_id)
    async with _authorization(services, endpoint):
        pass  # a connector that takes no sign-in is refused now, and not in the browser
    ticket = secrets.token_urlsafe(24)
    await services.db.write(authorizations.keep, caller, ticket, intent)
    return f"{base_url}{START_PATH}?ticket={ticket}"


async def start(services: Services, caller: Caller, intent: Intent, base_url: str) -> str:
    """The authorization server's address. Only the caller's present session can finish there."""
    endpoint = await services.db.read(authorizations.endpoint, caller, intent.connector_id)
    async with _authorization(services, endpoint) as authorization:
        request = await authorization.start(intent.challenge, caller.credential_id or "", base_url)
    await services.db.write(authorizations.keep, caller, request.state, intent)
    return request.url


async def finish(services: Services, caller: Caller, state: str, callback_url: str) -> str:
    """Returns the page to go back to."""
    db = services.db
    caller, intent = await db.read(authorizations.recall, caller, state)
    endpoint = await db.read(authorizations.endpoint, caller, intent.connector_id)
    async with _authorization(services, endpoint) as authorization:
        granted = await authorization.finish(callback_url, caller.credential_id or "")
    if granted and caller.is_admin:
        await connector_setup.pin_if_never_listed(services, caller, intent.connector_id)
    await db.write(authorizations.conclude, caller, state, intent, granted)
    return intent.return_to


async def grants_of(services: Services, caller: Caller) -> list[Grant]:
    await load("tarry.tools.oauth")
    from mcp.client.oauth import StoredTokens

    found = []
    for connector, since, stored in await services.db.read(grants.tokens_of, caller):
        status = StoredTokens.model_validate_json(stored).status
        if status.state != "not_authorized":
            found.append(
                Grant(
                    connector_id=connector.id,
                    connector=connector.name,
                    scopes=list(status.scopes),
                    expired=status.state == "expired",
                    created_at=since,
                )
            )
    return found


async def revoke(services: Services, caller: Caller, connector_id: str) -> None:
    if connector_id not in {grant.connector_id for grant in await grants_of(services, caller)}:
        raise NotFound("grant")
    row = await services.db.read(connectors.get, caller, connector_id)
    endpoint = await services.db.read(connectors.endpoint, row, caller.user_id)
    async with _authorization(services, endpoint) as authorization:
        await authorization.revoke()
    services.connections.release(endpoint)
    await services.db.write(authorizations.record, caller, connector_id, "grant.revoked")


@asynccontextmanager
async def _authorization(services: Services, endpoint: Endpoint) -> AsyncIterator[Authorization]:
    """Its failures are explained for a person."""
    await load("tarry.tools.oauth")
    from mcp.client.oauth import OAuthError

    from tarry.tools.oauth import Authorization, explain, is_passing

    try:
        yield Authorization(services.settings, grants.Grants(services.db), endpoint)
    except OAuthError as error:
        message = f"Signing in to {endpoint.name} failed. {explain(error)}"
        if is_passing(error):
            raise Unavailable(f"{message} Try again.", code="authorization_unavailable") from None
        raise Conflict(message, code="authorization_failed") from None
