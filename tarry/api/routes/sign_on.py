"""Single sign-on: its providers, each tenant's group rules, and a browser's way there and back."""

import hmac
import re
import secrets
from datetime import datetime, timedelta
from typing import Annotated
from urllib.parse import quote

from fastapi import Query, Request
from fastapi.responses import RedirectResponse
from pydantic import Field, ValidationError

from tarry.activities.services import Services
from tarry.api.auth import Admin, Operator, is_secure, set_session
from tarry.api.routing import Db, Use, new_router
from tarry.domain.base import Input, Model, Page, now
from tarry.domain.errors import Forbidden, TarryError, Unavailable
from tarry.domain.people import Caller
from tarry.domain.sign_on import GroupRule, ProviderSettings
from tarry.domain.text import clean, shorten
from tarry.store.accounts import credentials, sign_on
from tarry.store.accounts.sign_on import ProviderRow, RuleRow

router = new_router("Single sign-on")
_COOKIE, _PATH = "tarry_sign_on", "/api/v1/sso"
_PATIENCE = timedelta(minutes=10)
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class ProviderChange(ProviderSettings):
    client_secret: str | None = Field(None, max_length=4000, description="Left out, the stored one is kept.")


class SignOnProvider(ProviderSettings):
    id: str
    has_secret: bool


class SignOnOption(Model):
    id: str
    name: str
    url: str


class SignOnOptions(Model):
    items: list[SignOnOption]
    redirect_uri: str
    """To register at a provider."""


class GroupRules(Input):
    items: list[GroupRule] = Field(max_length=500)


class _Departure(Model):
    """Kept sealed in a cookie, which ties the provider's answer to the browser that asked."""

    provider_id: str
    next: str
    expires_at: datetime
    state: str = Field(default_factory=secrets.token_urlsafe)
    nonce: str = Field(default_factory=secrets.token_urlsafe)
    verifier: str = Field(default_factory=secrets.token_urlsafe)


def _view(row: ProviderRow) -> SignOnProvider:
    return SignOnProvider(
        **row.model_dump(exclude={"sealed_secret"}), has_secret=row.sealed_secret is not None
    )


def _callback(services: Services) -> str:
    return f"{services.settings.base_url}{_PATH}/callback"


async def _save(db: Db, caller: Caller, provider_id: str | None, body: ProviderChange) -> SignOnProvider:
    from tarry.tools import oidc

    await oidc.discover(body)
    return _view(await db.write(sign_on.save_provider, caller, provider_id, body, body.client_secret))


@router.get("/sso/providers")
async def list_sign_on_providers(caller: Operator, db: Db) -> Page[SignOnProvider]:
    return Page(items=[_view(row) for row in await db.read(sign_on.all_providers)])


@router.post("/sso/providers", status_code=201)
async def create_sign_on_provider(body: ProviderChange, caller: Operator, db: Db) -> SignOnProvider:
    """Saved only if the issuer's discovery document can be read."""
    return await _save(db, caller, None, body)


@router.put("/sso/providers/{id}")
async def update_sign_on_provider(id: str, body: ProviderChange, caller: Operator, db: Db) -> SignOnProvider:
    await db.read(sign_on.providers.need, id)
    return await _save(db, caller, id, body)


@router.delete("/sso/providers/{id}", status_code=204)
async def delete_sign_on_provider(id: str, caller: Operator, db: Db) -> None:
    await db.write(sign_on.delete_provider, caller, id)


def _rules(rows: list[RuleRow]) -> GroupRules:
    return GroupRules(items=[GroupRule(**row.model_dump(exclude={"id", "tenant_id"})) for row in rows])


@router.get("/sso/rules")
async def list_group_rules(caller: Admin, db: Db) -> GroupRules:
    return _rules(await db.read(sign_on.rules_of, caller))


@router.put("/sso/rules")
async def set_group_rules(body: GroupRules, caller: Admin, db: Db) -> GroupRules:
    """Which groups belong to this tenant, and as what. Each person's next sign-in applies them."""
    return _rules(await db.write(sign_on.set_rules, caller, body.items))


@router.get("/sso/options")
async def list_sign_on_options(services: Use) -> SignOnOptions:
    """The buttons of the sign-in page. It needs no sign-in."""
    options = [
        SignOnOption(id=row.id, name=row.name, url=f"{services.settings.base_url}{_PATH}/{row.id}/start")
        for row in await services.db.read(sign_on.all_providers)
    ]
    return SignOnOptions(items=options, redirect_uri=_callback(services))


@router.get("/sso/{id}/start", response_class=RedirectResponse, status_code=303)
async def start_sign_on(
    id: str, request: Request, services: Use, next: Annotated[str, Query(max_length=1000)] = "/"
) -> RedirectResponse:
    from tarry.tools import oidc

    provider = await services.db.read(sign_on.providers.need, id)
    left = _Departure(
        provider_id=id, next=next if _OWN_PATH.fullmatch(next) else "/", expires_at=now() + _PATIENCE
    )
    try:
        attempt = oidc.Attempt(_callback(services), left.state, left.nonce, left.verifier)
        response = RedirectResponse(await oidc.authorization_url(provider, attempt), 303)
    except TarryError as error:
        return _back_to_sign_in(request, error)
    response.set_cookie(
        _COOKIE,
        services.db.vault.seal(left.model_dump_json()),
        max_age=int(_PATIENCE.total_seconds()),
        path=_PATH,
        httponly=True,
        secure=is_secure(request),
    )
    return response


@router.get("/sso/callback", response_class=RedirectResponse, status_code=303)
async def finish_sign_on(
    request: Request, services: Use, state: str = "", code: str = "", error: str = "", iss: str | None = None
) -> RedirectResponse:
    from tarry.tools import oidc

    db = services.db
    try:
        left = _departure(request, services, state)
        provider = await db.read(sign_on.providers.need, left.provider_id)
        if error or not code or iss not in (None, provider.issuer):
            raise Forbidden(f"{provider.name} did not sign you in ({shorten(error, 60) or 'no code'}).")
        secret = db.vault.open(provider.sealed_secret) if provider.sealed_secret else None
        attempt = oidc.Attempt(_callback(services), left.state, left.nonce, left.verifier)
        session = await db.write(
            sign_on.sign_in, provider.id, await oidc.identify(provider, secret, attempt, code)
        )
        if session is None:
            raise Forbidden(credentials.NO_TENANT)
    except TarryError as refusal:
        return _back_to_sign_in(request, refusal)
    response = RedirectResponse(left.next, 303)
    response.delete_cookie(_COOKIE, _PATH)
    set_session(request, response, session)
    return response


def _departure(request: Request, services: Services, state: str) -> _Departure:
    try:
        left = _Departure.model_validate_json(services.db.vault.open(request.cookies.get(_COOKIE, "")))
    except Unavailable, ValidationError, ValueError:
        left = None
    if (
        left is None
        or left.expires_at < now()
        or not hmac.compare_digest(left.state.encode(), state.encode())
    ):
        raise Forbidden("This sign-in took too long, or began in another browser. Start again.")
    return left


def _back_to_sign_in(request: Request, error: TarryError) -> RedirectResponse:
    """The reason travels in a cookie: through the address, anyone could put words on the sign-in page."""
    response = RedirectResponse("/signin", 303)
    response.set_cookie("tarry_refusal", quote(clean(error.message)), max_age=60, secure=is_secure(request))
    return response
