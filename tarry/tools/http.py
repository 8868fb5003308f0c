"""Outbound HTTP clients that keep the address rule on every hop.

They ignore proxy variables: a proxy would resolve names itself, where the rule cannot see.
"""

import asyncio
import socket
import ssl
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import httpcore2
import httpx2

from tarry.domain.errors import TarryError, TooLarge
from tarry.tools import addresses
from tarry.tools.addresses import BlockedAddress, origin_of

if TYPE_CHECKING:
    import aiohttp

_FIRST_ORIGIN = "tarry.first_origin"
# Node and uvicorn close an idle connection after 5 seconds. A write sent just then would end as unknown.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=4)
_NEXT_ADDRESS_SECONDS = 4


class DownloadFailed(TarryError):
    status, code = 502, "download_failed"


class NotConnected(DownloadFailed):
    """The request was never sent."""


@dataclass(frozen=True, slots=True)
class Download:
    url: str
    """Where the redirects ended."""
    status: int
    media_type: str
    charset: str | None
    data: bytes


def guarded_client(allow_private: bool | Collection[str], **options: Any) -> httpx2.AsyncClient:
    """An httpx2 client, whose requests raise BlockedAddress rather than reach a private address.

    With True, the address that a request names may be private, and none that it is redirected to.
    With a collection of addresses, exactly their origins may be.
    """
    transport = GuardedTransport(allow_private, options.pop("limits", _LIMITS))
    return httpx2.AsyncClient(transport=transport, trust_env=False, **options)


def guarded_session(allow_private: bool, **options: Any) -> aiohttp.ClientSession:
    """An aiohttp session under the same rule. With True, it follows no redirect to another origin."""
    import aiohttp
    from aiohttp.abc import ResolveResult

    class Connector(aiohttp.TCPConnector):
        # aiohttp's public resolver hook is skipped for literal addresses; this one sees every host.
        async def _resolve_host(self, host: str, port: int, traces: object = None) -> list[ResolveResult]:
            return [
                ResolveResult(
                    hostname=host,
                    host=address,
                    port=port,
                    family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                    proto=0,
                    flags=socket.AI_NUMERICHOST,
                )
                for address in await addresses.resolve(host, port, allow_private)
            ]

    middlewares = (*options.pop("middlewares", ()), *((_stay_on_origin,) if allow_private else ()))
    return aiohttp.ClientSession(connector=Connector(limit=0), middlewares=middlewares, **options)


async def download(
    url: str,
    *,
    max_bytes: int,
    seconds: float,
    allow_private: bool | Collection[str] = False,
    method: str = "GET",
    follow_redirects: bool = True,
    **request: Any,
) -> Download:
    """Fetch one address, whatever its status. Raises BlockedAddress, Invalid, TooLarge or DownloadFailed."""
    host = origin_of(url).host
    try:
        async with (
            asyncio.timeout(seconds),
            guarded_client(allow_private, timeout=None) as client,
        ):
            outgoing: httpx2.Request | None = client.build_request(method, url, **request)
            # Redirects are followed here because httpx2 would read each one's body without a limit.
            for _ in range(client.max_redirects):
                assert outgoing is not None
                response = await client.send(outgoing, stream=True)
                try:
                    outgoing = response.next_request if follow_redirects else None
                    if outgoing is None:
                        return await _read(response, max_bytes)
                finally:
                    await response.aclose()
    except TimeoutError:
        raise DownloadFailed(f"{host} did not answer in full within {seconds:g} seconds.") from None
    except httpx2.ConnectError as error:
        raise NotConnected(f"{host} could not be read: no connection ({error}).") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise DownloadFailed(f"{host} could not be read: {str(error) or type(error).__name__}.") from None
    raise DownloadFailed(f"{host} redirects too many times.")


async def _read(response: httpx2.Response, max_bytes: int) -> Download:
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > max_bytes:
            raise TooLarge(f"{response.url.host} sent more than the limit of {max_bytes:,} bytes.")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Download(
        str(response.url), response.status_code, media_type, response.charset_encoding, bytes(data)
    )


async def _stay_on_origin(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    response = await send(request)
    if 300 <= response.status < 400:
        location = response.headers.get("location") or response.headers.get("uri") or ""
        target = origin_of(str(request.url.join(type(request.url)(location))))
        if target != origin_of(str(request.url)):
            response.close()
            raise BlockedAddress(
                f"{request.url.host} redirects to {target.host}:{target.port}. Use that address instead."
            )
    return response


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class _CheckedBackend(httpcore2.AsyncNetworkBackend):
    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        self._sockets = httpcore2.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        try:
            async with asyncio.timeout(timeout):
                *others, last = await addresses.resolve(host, port, self._allow_private)
                for address in others:
                    try:
                        return await self._sockets.connect_tcp(address, port, _NEXT_ADDRESS_SECONDS)
                    except httpcore2.ConnectError, httpcore2.ConnectTimeout:
                        continue
                return await self._sockets.connect_tcp(last, port)
        except TimeoutError as error:
            raise httpcore2.ConnectTimeout(f"no connection to {host} in time") from error
        except OSError as error:
            raise httpcore2.ConnectError(f"the name {host} does not resolve") from error


class _CheckedPool(httpx2.AsyncHTTPTransport):
    def __init__(self, allow_private: bool, limits: httpx2.Limits) -> None:
        # The base class takes no network backend, and keeps nothing but this pool.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=_ssl_context(),
            max_connections=limits.max_connections,
            max_keepalive_connections=limits.max_keepalive_connections,
            keepalive_expiry=limits.keepalive_expiry,
            network_backend=_CheckedBackend(allow_private),
        )


class GuardedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, allow_private: bool | Collection[str], limits: httpx2.Limits = _LIMITS) -> None:
        self._trusts_caller = allow_private is True
        self._named = set() if isinstance(allow_private, bool) else set(map(origin_of, allow_private))
        self._public, self._private = _CheckedPool(False, limits), _CheckedPool(True, limits)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        origin = origin_of(str(request.url))
        # A redirect inherits the extensions of the request that led to it.
        request.extensions = {_FIRST_ORIGIN: origin, **request.extensions}
        named = origin in self._named or (self._trusts_caller and origin == request.extensions[_FIRST_ORIGIN])
        return await (self._private if named else self._public).handle_async_request(request)

    async def aclose(self) -> None:
        await self._public.aclose()
        await self._private.aclose()
