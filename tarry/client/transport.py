"""Requests and event streams that carry on across a restart of the server."""

import asyncio
import ssl
import time
from collections.abc import AsyncGenerator, Callable
from typing import Any

import httpx2

from tarry.domain.errors import Invalid, TarryError, Unavailable

# The server sends a keep-alive every 15 seconds, so a stream that is silent for this long is dead.
_TIMEOUT = httpx2.Timeout(60, connect=10)
_GATEWAY_ERRORS = (502, 503, 504)


class ApiError(TarryError):
    """The server's refusal, with its HTTP `status`, stable `code` and readable `message`."""

    def __init__(self, response: httpx2.Response) -> None:
        if response.headers.get("content-type", "").startswith("application/problem+json"):
            problem = response.json()
            super().__init__(problem["detail"], code=problem["code"])
        else:
            message = f"{response.url.host} answered {response.status_code}. Is that Tarry's address?"
            super().__init__(message, code="unexpected_reply")
        self.status = response.status_code


class Transport:
    def __init__(self, url: str, token: str, tenant_id: str | None, reconnect_seconds: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise Invalid(f"Tarry's address must start with http:// or https://, unlike {url}.")
        self.url = url.rstrip("/")
        headers = {"Authorization": f"Bearer {token}"} | ({"X-Tenant-Id": tenant_id} if tenant_id else {})
        self.http = httpx2.AsyncClient(
            base_url=f"{self.url}/api/v1",
            headers=headers,
            timeout=_TIMEOUT,
            # Loading the system's certificates is slow, so plain HTTP gets a context that trusts none.
            verify=url.startswith("https://") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            # A proxy cannot reach this machine's loopback, and should not see the token.
            trust_env=httpx2.URL(url).host not in ("127.0.0.1", "localhost", "::1"),
        )
        self._reconnect_seconds = reconnect_seconds
        self._has_answered = False
        self.current_token: Callable[[], str] = lambda: token

    async def request(self, method: str, path: str, *, repeatable: bool, **options: Any) -> Any:
        since = time.monotonic()
        while True:
            try:
                response = await self.http.request(method, path, **options)
                await self._check(response)
            except httpx2.TransportError as error:
                await self._pause_or_give_up(error, since, repeatable)
            else:
                return response.json() if response.content else None

    async def stream(self, path: str, after: int) -> AsyncGenerator[str]:
        """The data of each event after the cursor, once and in order."""
        since: float | None = None
        while True:
            lost: Exception = EOFError("the stream ended")
            try:
                async with self.http.stream("GET", path, headers={"Last-Event-ID": str(after)}) as response:
                    await self._check(response)
                    events = httpx2.EventSource(response, max_event_size=None)
                    since = None
                    async for event in events:
                        after = int(event.id)
                        yield event.data
            except httpx2.TransportError as error:
                lost = error
            since = since or time.monotonic()
            await self._pause_or_give_up(lost, since, repeatable=True)

    async def _check(self, response: httpx2.Response) -> None:
        kind = response.headers.get("content-type", "")
        if response.is_success and not kind.startswith("text/html"):
            self._has_answered = True
            return
        await response.aread()
        if response.status_code == 401:
            self.http.headers["Authorization"] = f"Bearer {self.current_token()}"
            if self.http.headers["Authorization"] != response.request.headers["Authorization"]:
                raise httpx2.ConnectError("it has restarted")
        if response.status_code in _GATEWAY_ERRORS and "problem+json" not in kind:
            raise httpx2.ConnectError(f"its proxy answered {response.status_code}")
        raise ApiError(response)

    async def _pause_or_give_up(self, error: Exception, since: float, repeatable: bool) -> None:
        """A server that has never answered is not restarting, so that is reported at once."""
        waited = time.monotonic() - since
        if not (repeatable and self._has_answered) or waited >= self._reconnect_seconds:
            reason = str(error) or type(error).__name__
            raise Unavailable(f"Cannot reach Tarry at {self.url} ({reason}). Is it running?") from error
        await asyncio.sleep(min(0.1 + waited / 4, 2))
