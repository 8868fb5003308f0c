"""Signs a person in at an OpenID Connect provider: the code flow, with PKCE and a nonce."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel, TypeAdapter, ValidationError

from tarry.domain.base import JsonObject
from tarry.domain.errors import TarryError
from tarry.domain.people import Email
from tarry.domain.sign_on import Identity, ProviderSettings
from tarry.domain.text import clean, shorten
from tarry.tools.addresses import origin_of
from tarry.tools.http import download

# No "none", and no HMAC, whose key would be the client's own secret.
_ALGORITHMS = [
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
    "Ed25519",
]
_CLOCK_SKEW = 120
_MAX_BYTES = 1024 * 1024
_SECONDS = 15


class SignOnFailed(TarryError):
    status, code = 422, "sign_on_failed"


class _Signatures(JWSRegistry):
    """RFC 7515 lets a header hold a certificate chain, and fields that a reader does not know."""

    max_header_length = 32 * 1024

    def __init__(self) -> None:
        super().__init__(algorithms=_ALGORITHMS, strict_check_header=False)


class Discovery(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


@dataclass(frozen=True, slots=True)
class Attempt:
    redirect_uri: str
    state: str
    nonce: str
    verifier: str


async def discover(provider: ProviderSettings) -> Discovery:
    address = f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration"
    try:
        found = Discovery.model_validate(await _fetch(provider, address))
    except ValidationError:
        raise SignOnFailed(f"{address} does not describe an OpenID Connect provider.") from None
    if found.issuer != provider.issuer:
        raise SignOnFailed(
            f"The provider calls itself {shorten(found.issuer, 200)}. Give exactly that issuer."
        )
    origin_of(found.authorization_endpoint)
    return found


async def authorization_url(provider: ProviderSettings, attempt: Attempt) -> str:
    return prepare_grant_uri(
        (await discover(provider)).authorization_endpoint,
        provider.client_id,
        "code",
        attempt.redirect_uri,
        provider.scopes,
        attempt.state,
        nonce=attempt.nonce,
        code_challenge=create_s256_code_challenge(attempt.verifier),
        code_challenge_method="S256",
    )


async def identify(provider: ProviderSettings, secret: str | None, attempt: Attempt, code: str) -> Identity:
    found = await discover(provider)
    tokens = await _redeem(provider, found, secret, attempt, code)
    claims = _verified(provider, attempt, tokens, await _fetch(provider, found.jwks_uri))
    if found.userinfo_endpoint and not {"email", provider.groups_claim} <= set(claims):
        bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
        more = await _fetch(provider, found.userinfo_endpoint, headers=bearer)
        if more.get("sub") != claims["sub"]:
            raise SignOnFailed("The provider's user info is about someone else.")
        if "email" in claims and more.get("email") != claims["email"]:
            more.pop("email_verified", None)
        claims = more | claims
    name = claims.get("name")
    return Identity(
        subject=str(claims["sub"]),
        email=_proved_email(provider, claims),
        name=shorten(clean(name), 200) if isinstance(name, str) and name.strip() else None,
        groups=_groups(provider.groups_claim, claims),
    )


def _groups(claim: str, claims: JsonObject) -> frozenset[str] | None:
    elsewhere = claims.get("_claim_names")
    if claim not in claims and isinstance(elsewhere, dict) and claim in elsewhere:
        return None
    groups = claims.get(claim) or []
    return frozenset(map(str, groups if isinstance(groups, list) else [groups]))


async def _redeem(
    provider: ProviderSettings, found: Discovery, secret: str | None, attempt: Attempt, code: str
) -> JsonObject:
    basic = "client_secret_basic" in found.token_endpoint_auth_methods_supported
    method = "none" if secret is None else "client_secret_basic" if basic else "client_secret_post"
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": attempt.redirect_uri,
        "code_verifier": attempt.verifier,
    }
    url, headers, body = ClientAuth(provider.client_id, secret, method).prepare(
        "POST", found.token_endpoint, {"Content-Type": "application/x-www-form-urlencoded"}, urlencode(form)
    )
    return await _fetch(provider, url, method="POST", headers=headers, content=body)


def _verified(provider: ProviderSettings, attempt: Attempt, tokens: JsonObject, keys: Any) -> JsonObject:
    expected = {
        "client_id": provider.client_id,
        "nonce": attempt.nonce,
        "access_token": tokens.get("access_token"),
    }
    try:
        token = jwt.decode(str(tokens.get("id_token")), KeySet.import_key_set(keys), registry=_Signatures())
        claims = CodeIDToken(token.claims, token.header, {"iss": {"values": [provider.issuer]}}, expected)
        claims.validate(leeway=_CLOCK_SKEW)
    except (JoseError, ValueError, KeyError, TypeError) as error:
        raise SignOnFailed(f"The provider's ID token is not valid: {shorten(str(error), 200)}") from None
    return dict(claims)


def _proved_email(provider: ProviderSettings, claims: JsonObject) -> str | None:
    if claims.get("email_verified", provider.trust_email) not in (True, "true"):
        return None
    try:
        return TypeAdapter(Email).validate_python(claims.get("email"))
    except ValidationError:
        return None


async def _fetch(provider: ProviderSettings, url: str, **request: Any) -> JsonObject:
    """An operator named the issuer, so its own origin may be private."""
    reply = await download(
        url,
        max_bytes=_MAX_BYTES,
        seconds=_SECONDS,
        allow_private=[provider.issuer],
        follow_redirects=False,
        **request,
    )
    try:
        body = json.loads(reply.data)
    except ValueError, RecursionError:
        body = None
    if not isinstance(body, dict):
        raise SignOnFailed(f"{url} answered {reply.status}, and not with a JSON object.")
    if reply.status != 200:
        raise SignOnFailed(
            f"{url} answered {reply.status}: {shorten(str(body.get('error', 'no reason')), 100)}."
        )
    return body
