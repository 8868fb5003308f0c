"""Streams one reply from a hosted provider."""

import asyncio
from dataclasses import replace

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    InstructionPart,
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from tarry.domain.errors import TarryError
from tarry.domain.models import ModelSpec, Usage
from tarry.domain.prompts import ModelError, Prompt, Reply, Searches, Sink
from tarry.llm.deltas import Deltas
from tarry.llm.failures import cut_off, out_of_credit, refusal, silent, too_long, unreachable
from tarry.llm.hosted.messages import is_search, model_messages, reply_of, searches_in, usage_of
from tarry.llm.hosted.providers import Providers, closing_responses

MAX_CONTINUATIONS = 10
# These send keep-alives that never surface as events, so their silence is timed on the socket.
_SENDS_PINGS = ("openai", "anthropic")
_OWN_SETTINGS: dict[str, dict[str, bool]] = {
    "openai": {"openai_store": False},
    "xai": {"xai_include_encrypted_content": True},
}


class Hosted:
    def __init__(self, connect_seconds: float) -> None:
        self._providers = Providers(connect_seconds)

    async def reply(
        self, spec: ModelSpec, api_key: str | None, prompt: Prompt, sink: Sink, silence: float
    ) -> Reply:
        try:
            async with closing_responses():
                return await self._stream(spec, api_key, prompt, sink, silence)
        except ModelError, TarryError:
            raise
        # Four SDKs, each with errors of its own, any of which may quote the key.
        except Exception as error:
            raise _failure(spec, error, silence) from None

    async def close(self) -> None:
        await self._providers.close()

    async def _stream(
        self, spec: ModelSpec, api_key: str | None, prompt: Prompt, sink: Sink, silence: float
    ) -> Reply:
        model = await self._providers.model(spec, api_key)
        history = model_messages(prompt.messages, spec)
        relay, usage, loop = _Relay(sink), Usage(), asyncio.get_running_loop()
        patience = None if spec.provider in _SENDS_PINGS else silence
        searches = prompt.native_search or Searches(0)
        so_far: list[ModelResponse] = []
        for _ in range(MAX_CONTINUATIONS):
            request = model_request_stream(
                model,
                [*history, *so_far],
                model_settings=_settings(spec, prompt, silence),
                model_request_parameters=_parameters(spec, prompt),
            )
            earlier = searches.made
            async with asyncio.timeout(patience) as limit, request as stream:
                try:
                    async for event in stream:
                        limit.reschedule(patience and loop.time() + patience)
                        relay.take(event)
                        # Counted at once: whoever stops a reply settles its searches before it has unwound.
                        if isinstance(event, PartStartEvent) and is_search(event.part):
                            searches.made = earlier + searches_in(stream.get())
                finally:
                    searches.made = earlier + searches_in(stream.get())
            response = stream.get()
            usage += usage_of(response)
            response = replace(response, parts=[*(so_far[0].parts if so_far else ()), *response.parts])
            # Anthropic pauses a long search, and goes on when it is sent its own reply so far.
            if response.state != "suspended":
                break
            so_far = [response]
        relay.finish()
        if response.state != "complete" or response.finish_reason == "error":
            raise cut_off(spec)
        # pydantic-ai does not notice an xAI stream that ends early.
        if spec.provider == "xai" and not response.finish_reason:
            raise cut_off(spec)
        return reply_of(response, usage, spec)


class _Relay:
    """Passes a stream's text and thinking to the sink."""

    def __init__(self, sink: Sink) -> None:
        self._text, self._thinking = Deltas(sink.text), Deltas(sink.thinking)
        self._sink, self._searched = sink, False

    def take(self, event: ModelResponseStreamEvent) -> None:
        match event:
            case PartStartEvent(part=TextPart(content=text)):
                # Citations split a sentence into parts. Only something in between makes a paragraph.
                self._text.add(f"\n\n{text}" if self._text and event.previous_part_kind != "text" else text)
            case PartStartEvent(part=ThinkingPart(content=text)):
                self._thinking.add(f"\n\n{text}" if self._thinking else text)
            case PartStartEvent(part=part) if is_search(part):
                self._searched = True
                self._sink.notice("web_search", "Searching the web")
            case PartDeltaEvent(delta=TextPartDelta(content_delta=text)):
                self._text.add(text)
            case PartDeltaEvent(delta=ThinkingPartDelta(content_delta=str(text))):
                self._thinking.add(text)

    def finish(self) -> None:
        self._text.finish()
        self._thinking.finish()
        if self._searched:
            self._sink.notice("web_search", "Searched the web")


def _parameters(spec: ModelSpec, prompt: Prompt) -> ModelRequestParameters:
    searches = prompt.native_search
    # pydantic-ai refuses `max_uses` for any other provider. It counts for one request, and a paused reply
    # must be offered the tool again.
    search = WebSearchTool(
        max_uses=max(searches.left, 1) if searches and spec.provider == "anthropic" else None
    )
    return ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
            )
            for tool in prompt.tools
        ],
        native_tools=[search] if searches and prompt.may_call_tools else [],
        instruction_parts=[InstructionPart(prompt.instructions)] if prompt.instructions.strip() else None,
    )


def _settings(spec: ModelSpec, prompt: Prompt, silence: float) -> ModelSettings:
    options = prompt.options
    settings = ModelSettings(cache=True)
    settings.update(_OWN_SETTINGS.get(spec.provider, {}))  # type: ignore[typeddict-item]
    if spec.provider != "xai":
        settings["max_retries"] = 0
    if spec.provider in _SENDS_PINGS:
        settings["timeout"] = silence
    if options.temperature is not None:
        settings["temperature"] = options.temperature
    if options.max_output_tokens:
        settings["max_tokens"] = options.max_output_tokens
    if options.thinking:
        settings["thinking"] = False if options.thinking == "off" else options.thinking
    # OpenAI refuses summaries to an organization that it has not verified, so they come only on request.
    if options.thinking != "off" and (options.thinking or spec.provider != "openai"):
        settings["thinking_summary"] = True
    if prompt.native_search:
        settings["citations"] = True
        settings.update(_search_limit(spec, prompt.native_search.allowed))  # type: ignore[typeddict-item]
    if prompt.tools and not prompt.may_call_tools:
        settings["tool_choice"] = "none"
    return settings


def _search_limit(spec: ModelSpec, searches: int) -> dict[str, object]:
    """xAI bounds rounds, which hold one search each only with parallel calls off. Google takes no bound."""
    if spec.provider == "openai":
        return {"extra_body": {"max_tool_calls": searches}}
    return {"xai_max_turns": searches, "parallel_tool_calls": False} if spec.provider == "xai" else {}


def _failure(spec: ModelSpec, error: Exception, silence: float) -> ModelError:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, TarryError):
            return ModelError(cause.message, "permanent")
        cause = cause.__cause__
    match error:
        case exceptions.ModelContextWindowExceededError():
            return too_long(spec)
        case exceptions.ModelQuotaExceededError():
            return out_of_credit(spec)
        case exceptions.ModelHTTPError():
            return refusal(spec, error.status_code, error.body or error.message, error.retry_after)
        case TimeoutError() | exceptions.ModelTimeoutError():
            return silent(spec, silence)
        case (
            exceptions.ModelRequestRejectedError() | exceptions.UserError() | exceptions.ContentFilterError()
        ):
            return refusal(spec, 400, str(error))
        case exceptions.ModelAPIError(body=body) if body:
            return refusal(spec, None, body, error.retry_after)
    return unreachable(spec, error)
