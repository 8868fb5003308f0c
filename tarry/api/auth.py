"""Who is calling. A route's signature names one of these, and so shows who may call it."""

from typing import Annotated

from fastapi import Depends, Header, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from tarry.api.limits import admit
from tarry.api.routing import services_of
from tarry.domain.errors import Forbidden, Unauthenticated
from tarry.domain.people import Caller
from tarry.store.accounts import credentials

COOKIE = "tarry_session"
_SAFE_METHODS = ("GET", "HEAD")
_FLYOUT_NEEDS = """
    get_me my_events my_interrupts locate_conversation get_tenant list_users list_budgets
    list_conversations create_conversation get_conversation update_conversation delete_conversation
    mark_read send_message conversation_events list_mentions
    get_turn get_step stop_turn withdraw_turn steer_with_turn edit_turn regenerate_turn retry_turn wake_call
    list_interrupts get_interrupt answer_interrupt hand_over_interrupt authorize_interrupt
    upload_file withdraw_upload list_artifacts get_artifact link_artifact save_dashboard
    list_agents get_default_agent get_agent update_agent duplicate_agent list_agent_tools list_tools
    list_skills list_agent_skills attach_skill detach_skill list_plugins
    list_models list_connectors list_workflows get_workflow get_task
"""
OPEN_TO_FLYOUT = frozenset(_FLYOUT_NEEDS.split())
"""Operation ids. Each must show nothing of the caller's other tenants."""
_bearer = HTTPBearer(auto_error=False, description="A personal API token.")


async def signed_in(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    x_tenant_id: Annotated[str | None, Header(description="Default: the caller's first tenant.")] = None,
) -> Caller:
    db = services_of(request).db
    if bearer:
        caller = await db.glance(credentials.authenticate, "token", bearer.credentials, x_tenant_id or None)
    elif secret := request.cookies.get(COOKIE):
        if request.method not in _SAFE_METHODS:
            need_own_page(request)
        caller = await db.glance(credentials.authenticate, "session", secret, x_tenant_id or None)
    else:
        raise Unauthenticated("Sign in, or send an API token as 'Authorization: Bearer TOKEN'.")
    if caller.confined and request.scope["route"].name not in OPEN_TO_FLYOUT:
        raise Forbidden("The flyout cannot do that. Open Tarry itself.", code="confined")
    await admit(request, caller)
    return caller


def need_own_page(request: Request) -> None:
    """Another site cannot add this header without a CORS preflight, which Tarry never grants."""
    if request.headers.get("x-requested-with") != "tarry":
        raise Forbidden("A request that relies on a cookie needs 'X-Requested-With: tarry'.", code="csrf")


def set_session(request: Request, response: Response, secret: str | None) -> None:
    """None signs out."""
    response.set_cookie(
        COOKIE,
        secret or "",
        max_age=int(credentials.SESSION_LIFE.total_seconds()) if secret else 0,
        httponly=True,
        samesite="lax",
        secure=is_secure(request),
    )


def is_secure(request: Request) -> bool:
    return services_of(request).settings.base_url.startswith("https:")


SignedIn = Annotated[Caller, Depends(signed_in)]
"""With any scopes: the route or the store checks the one that it needs."""


async def _member(request: Request, caller: SignedIn) -> Caller:
    caller.need_scope("read" if request.method in _SAFE_METHODS else "write")
    return caller


Member = Annotated[Caller, Depends(_member)]


async def _admin(caller: Member) -> Caller:
    if caller.role != "admin":
        raise Forbidden("Only an admin of this tenant can do that.", code="not_admin")
    caller.need_scope("admin")
    return caller


async def _operator(caller: Member) -> Caller:
    if not caller.operator:
        raise Forbidden("Only an operator of this installation can do that.", code="not_operator")
    caller.need_scope("admin")
    return caller


Admin = Annotated[Caller, Depends(_admin)]
Operator = Annotated[Caller, Depends(_operator)]
