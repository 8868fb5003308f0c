"""Chat Completions over aiohttp. Every token of most self-hosted models passes here, so no SDK does."""

import asyncio
from contextlib import suppress

import aiohttp
from cachetools import LRUCache

from tarry.domain.models import ModelSpec
from tarry.domain.prompts import ModelError, Prompt, Reply, Sink
from tarry.llm.chat_request import chat_request
from tarry.llm.chat_stream import ChatStream
from tarry.llm.failures import refusal, silent, unreachable
from tarry.llm.quirks import Quirk, quirks_in
from tarry.tools.http import guarded_session

OLLAMA_URL = "http://127.0.0.1:11434"
MAX_REPLY_BYTES = 256 * 1024 * 1024
MAX_ERROR_BYTES = 64 * 1024
# Text takes three to five bytes a token. Well past that, the server has not counted all that it was sent.
SUSPECT_BYTES_PER_TOKEN = 8
SUSPECT_PROMPT_BYTES = 8000


class _Refused(Exception):
    """A refusal of the request's form, and what it tells of the form that this server wants."""

    def __init__(self, error: ModelError, quirks: frozenset[Quirk]) -> None:
        self.error, self.quirks = error, quirks


class ChatCompletions:
    def __init__(self, connect_seconds: float) -> None:
        self._connect_seconds = connect_seconds
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._quirks: LRUCache[tuple[str, str | None, str], frozenset[Quirk]] = LRUCache(1024)

    async def reply(
        self, spec: ModelSpec, api_key: str | None, prompt: Prompt, sink: Sink, silence: float
    ) -> Reply:
        key = (spec.id, spec.base_url, spec.name)
        quirks = self._quirks.get(key, frozenset())
        while True:
            body = chat_request(spec, prompt, quirks)
            try:
                reply = await self._post(spec, api_key, body, sink, silence)
                break
            except _Refused as refused:
                if refused.quirks <= quirks:
                    raise refused.error from None
                quirks |= refused.quirks
        if quirks:
            self._quirks[key] = quirks
        _check_all_was_read(spec, body, reply, sink)
        return reply

    async def _post(
        self, spec: ModelSpec, api_key: str | None, body: bytes, sink: Sink, silence: float
    ) -> Reply:
        headers = {"Content-Type": "application/json"}
        if api_key:
            headers["Authorization"] = f"Bearer {api_key}"
        timeout = aiohttp.ClientTimeout(connect=self._connect_seconds, sock_read=silence)
        stream = ChatStream(spec, sink)
        try:
            async with self._session(spec.allow_private).post(
                _address(spec), data=body, headers=headers, timeout=timeout, allow_redirects=False
            ) as response:
                if response.status != 200:
                    said = await _read_error(response)
                    error = refusal(spec, response.status, said, _retry_after(response))
                    raise _Refused(error, quirks_in(said)) if response.status in (400, 422) else error
                await _read(response, stream, spec)
            return stream.reply()
        except aiohttp.SocketTimeoutError:
            raise silent(spec, silence) from None
        except aiohttp.InvalidURL:
            raise ModelError(f"The address of {spec.label} is not valid. Correct it.", "permanent") from None
        except (aiohttp.ClientError, OSError) as cause:
            raise unreachable(spec, cause) from None
        except ValueError, TypeError, LookupError, AttributeError, RecursionError:
            raise _not_chat_completions(spec) from None

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, allow_private: bool) -> aiohttp.ClientSession:
        if allow_private not in self._sessions:
            # Tenants share the session, so it must keep no cookie.
            self._sessions[allow_private] = guarded_session(
                allow_private, cookie_jar=aiohttp.DummyCookieJar()
            )
        return self._sessions[allow_private]


def _address(spec: ModelSpec) -> str:
    if spec.provider == "compatible":
        base, mark, query = (spec.base_url or "").partition("?")
        return f"{base.rstrip('/')}/chat/completions{mark}{query}"
    return f"{(spec.base_url or OLLAMA_URL).rstrip('/').removesuffix('/v1')}/v1/chat/completions"


async def _read(response: aiohttp.ClientResponse, stream: ChatStream, spec: ModelSpec) -> None:
    if response.content_type == "text/html":
        raise _not_chat_completions(spec)
    content, whole = response.content, bytearray()
    take = whole.extend if response.content_type == "application/json" else stream.feed
    while not stream.done and (received := await content.readany()):
        if content.total_bytes > MAX_REPLY_BYTES:
            raise ModelError(f"The reply from {spec.label} passed {MAX_REPLY_BYTES >> 20} MB.", "permanent")
        take(received)
    if whole:
        stream.take(bytes(whole))
        stream.done = True
    elif not content.is_eof():
        # Only a connection whose body has ended can be used again.
        with suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(0.2):
                await content.wait_eof()


async def _read_error(response: aiohttp.ClientResponse) -> bytes:
    try:
        return await response.content.readexactly(MAX_ERROR_BYTES)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


def _retry_after(response: aiohttp.ClientResponse) -> str | float | None:
    """OpenAI and Azure also give it in milliseconds, sometimes alone."""
    with suppress(KeyError, ValueError):
        return float(response.headers["Retry-After-Ms"]) / 1000
    return response.headers.get("Retry-After")


def _not_chat_completions(spec: ModelSpec) -> ModelError:
    return ModelError(
        f"{spec.label} did not answer in the Chat Completions format. Check its address and key.", "permanent"
    )


def _check_all_was_read(spec: ModelSpec, body: bytes, reply: Reply, sink: Sink) -> None:
    counted = reply.usage.input_tokens
    if not counted or len(body) < max(SUSPECT_PROMPT_BYTES, counted * SUSPECT_BYTES_PER_TOKEN):
        return
    if b'"type":"image_url"' not in body:
        sink.notice(
            "truncated",
            f"{spec.label} read {counted:,} tokens of about {len(body) // 4:,}, so it may have lost the "
            "start of this chat. Raise its server's context length, or set this model's context window.",
            warning=True,
        )
