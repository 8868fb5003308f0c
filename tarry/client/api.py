"""The client's methods, in Tarry's own types."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter, ValidationError

from tarry.client.transport import Transport
from tarry.config import Settings
from tarry.domain.agents import Agent
from tarry.domain.base import Page, new_id
from tarry.domain.conversations import Conversation, NewConversation, Snapshot
from tarry.domain.errors import Invalid, NotFound, Unavailable
from tarry.domain.events import ConversationDeleted, Event, TurnEnded, TurnRemoved
from tarry.domain.interrupts import Answer, Interrupt
from tarry.domain.operations import Finding, Overview, RunDetail, RunSummary
from tarry.domain.permissions import Mode
from tarry.domain.turns import NewMessage, Turn


class Client:
    """Use it with `async with`. Refusals raise ApiError, and a server out of reach raises Unavailable."""

    def __init__(
        self, url: str, token: str, *, tenant_id: str | None = None, reconnect_seconds: float = 60
    ) -> None:
        self._transport = Transport(url, token, tenant_id, reconnect_seconds)
        self.url = self._transport.url

    @classmethod
    def find(cls, settings: Settings | None = None, *, tenant_id: str | None = None) -> Self:
        """The server that TARRY_URL and TARRY_TOKEN name, else the one running on this machine."""
        settings = settings or Settings()
        token = settings.token.get_secret_value() if settings.token else None
        if settings.url:
            # The local server's token is never sent to another address.
            if not token:
                raise Invalid("TARRY_URL needs TARRY_TOKEN, an API token for that server.")
            return cls(settings.url, token, tenant_id=tenant_id)
        url, local_token = _local_server(settings.data_dir)
        client = cls(url, token or local_token, tenant_id=tenant_id)

        def current_token() -> str:
            """The local server issues a new token each time it starts."""
            its_url, its_token = _local_server(settings.data_dir)
            return token or (its_token if its_url == url else local_token)

        client._transport.current_token = current_token
        return client

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._transport.http.aclose()

    async def request(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Any request under /api/v1, as plain JSON. Only a GET is repeated when the connection breaks."""
        params = {name: value for name, value in query.items() if value is not None}
        return await self._transport.request(
            method, path, repeatable=method == "GET", json=body, params=params
        )

    async def agents(self) -> list[Agent]:
        return await self._all(Agent, "/agents")

    async def agent(self, name_or_id: str | None = None) -> Agent:
        """Without a name, the tenant's default agent."""
        if name_or_id is None:
            return _read(Agent, await self.request("GET", "/agents/default"))
        agents = await self.agents()
        found = [each for each in agents if name_or_id.casefold() in (each.id, each.name.casefold())]
        if not found:
            raise NotFound(f"agent. Choose from: {', '.join(each.name for each in agents)}")
        if len(found) > 1:
            raise Invalid(
                f"Several agents have that name. Give an id: {', '.join(each.id for each in found)}."
            )
        return found[0]

    async def conversations(
        self, *, agent_id: str | None = None, cursor: str | None = None, limit: int | None = None
    ) -> Page[Conversation]:
        """The chats that hold a message, by latest activity."""
        query = {"agent_id": agent_id, "cursor": cursor, "limit": limit, "has_messages": True}
        return _read(Page[Conversation], await self.request("GET", "/conversations", **query))

    async def create_conversation(
        self,
        *,
        agent_id: str | None = None,
        title: str | None = None,
        mode: Mode | None = None,
        model: str | None = None,
    ) -> Conversation:
        body = NewConversation(agent_id=agent_id, title=title, mode=mode, model=model)
        return _read(Conversation, await self._post_once("/conversations", body))

    async def conversation(self, conversation_id: str) -> Snapshot:
        return _read(Snapshot, await self.request("GET", f"/conversations/{conversation_id}"))

    async def mark_read(self, conversation_id: str) -> None:
        await self._transport.request("POST", f"/conversations/{conversation_id}/read", repeatable=True)

    async def send(self, conversation_id: str, message: str | NewMessage) -> str:
        """Returns the turn's id. The message takes effect once, however often the connection breaks."""
        body = NewMessage(text=message) if isinstance(message, str) else message
        return str((await self._post_once(f"/conversations/{conversation_id}/messages", body))["turn_id"])

    async def turn(self, turn_id: str) -> Turn:
        return _read(Turn, await self.request("GET", f"/turns/{turn_id}"))

    async def stop(self, turn_id: str) -> Turn:
        return _read(Turn, await self._transport.request("POST", f"/turns/{turn_id}/stop", repeatable=True))

    async def interrupts(self, conversation_id: str | None = None) -> list[Interrupt]:
        """The pending cards of one chat, or all that are the caller's to answer."""
        return await self._all(Interrupt, "/interrupts", status="pending", conversation_id=conversation_id)

    async def answer(self, interrupt: Interrupt, **answer: Any) -> Interrupt:
        """Answer the card as it was seen, with the fields of `Answer`: `decision="approve"`, for one."""
        body = Answer(digest=interrupt.digest, **answer).model_dump(mode="json", exclude_defaults=True)
        path = f"/interrupts/{interrupt.id}/answer"
        return _read(Interrupt, await self._transport.request("POST", path, repeatable=True, json=body))

    async def authorize(self, interrupt: Interrupt) -> str:
        """The address at which the person signs in to the card's connector."""
        return str((await self.request("POST", f"/interrupts/{interrupt.id}/authorize"))["url"])

    async def events(self, conversation_id: str, after: int = 0) -> AsyncGenerator[Event]:
        """A conversation's events after a snapshot's cursor, until it is deleted."""
        async with aclosing(self._transport.stream(f"/conversations/{conversation_id}/events", after)) as log:
            async for data in log:
                if event := _event(data):
                    yield event
                if isinstance(event, ConversationDeleted):
                    return

    async def follow(self, conversation_id: str, turn_id: str, after: int = 0) -> AsyncGenerator[Event]:
        """One turn's events, until it ends or leaves the queue."""
        async with aclosing(self.events(conversation_id, after)) as events:
            async for event in events:
                if event.turn_id == turn_id:
                    yield event
                    if isinstance(event, TurnEnded | TurnRemoved):
                        return
        raise NotFound("conversation")

    async def overview(self) -> Overview:
        """This and the methods below are for operators."""
        return _read(Overview, await self.request("GET", "/operations"))

    async def checks(self) -> list[Finding]:
        return _read(Page[Finding], await self.request("POST", "/operations/checks")).items

    async def runs(self, **query: str | int | None) -> Page[RunSummary]:
        """By `tenant_id`, `agent_id`, `kind` and `status`, with `cursor` and `limit`."""
        return _read(Page[RunSummary], await self.request("GET", "/operations/runs", **query))

    async def run(self, workflow_id: str) -> RunDetail:
        return _read(RunDetail, await self.request("GET", _run_path(workflow_id)))

    async def stop_run(self, workflow_id: str) -> RunSummary:
        return _read(RunSummary, await self.request("POST", f"{_run_path(workflow_id)}/stop"))

    async def retry_run(self, workflow_id: str) -> RunSummary:
        """Returns the run that carries on."""
        return _read(RunSummary, await self.request("POST", f"{_run_path(workflow_id)}/retry"))

    async def _post_once(self, path: str, body: BaseModel) -> Any:
        fields, headers = body.model_dump(mode="json", exclude_defaults=True), {"Idempotency-Key": new_id()}
        return await self._transport.request("POST", path, repeatable=True, json=fields, headers=headers)

    async def _all[M: BaseModel](self, item: type[M], path: str, **query: Any) -> list[M]:
        items: list[M] = []
        cursor = None
        while True:
            page = await self.request("GET", path, cursor=cursor, **query)
            items += (_read(item, each) for each in page["items"])
            if not (cursor := page["next_cursor"]):
                return items


def _run_path(workflow_id: str) -> str:
    return f"/operations/runs/{quote(workflow_id, safe='')}"


def _local_server(data_dir: Path) -> tuple[str, str]:
    try:
        card = json.loads((data_dir / "server.json").read_bytes())
    except OSError, ValueError:
        raise Unavailable(
            f"No server was found in {data_dir}. "
            "Start one with `tarry serve`, or set TARRY_URL and TARRY_TOKEN."
        ) from None
    return card["url"], card["token"]


def _read[M: BaseModel](model: type[M], data: Any) -> M:
    """A newer server can send fields that this client does not know."""
    return model.model_validate(data, extra="ignore")


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def _event(data: str) -> Event | None:
    """None for a type of event that only a newer server knows."""
    try:
        return _events().validate_json(data, extra="ignore")
    except ValidationError as error:
        if any(each["type"] == "union_tag_invalid" and not each["loc"] for each in error.errors()):
            return None
        raise
