"""What a scene is made of.

A scene is an async generator of a stage and a size. It sets up, and yields an `Ask` or an `Errand`, which the
interfaces then time. It is resumed before each run, so one whose case is used up by a run yields in a loop.
"""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field

from playwright.async_api import Browser

from benchmarks.measuring import in_parallel, lean_client, stream_turn
from tests.orchestration.scenes import add_ops
from tests.support.api import Api, unique
from tests.support.mock_model import script
from tests.web.internet import Internet

SAY, SAID = {"chunks": 20}, "w19"
ANSWER = "[role=log] article[aria-busy=false]:last-of-type .prose"
SECTION = """### Finding

The **checkout** service on `web-1` slowed down after the release, as [the graph](https://example.com) shows.
Its pool of connections ran dry, so each request waited for the one before it, and the queue grew all night.

- Raise the pool from ten to forty connections
- Add an alert on the time spent waiting

| Host | Waiting |
|---|---|
| web-1 | 840 ms |

```ini
[pool]
size = 40
```

"""


@dataclass
class Scene:
    name: str
    sizes: tuple[int, ...]
    cases: Callable


class Scenes(list):
    def add(self, name, usual, *, tenfold=True):
        def register(cases):
            self.append(Scene(name, (usual, usual * 10) if tenfold else (usual,), cases))
            return cases

        return register


@dataclass
class Answer:
    """One answer to a card: over HTTP, on the page and at the terminal."""

    body: dict
    buttons: tuple[str, ...]
    prompt: str
    line: str


APPROVE = Answer({"decision": "approve"}, ("Approve",), "Approve?", "y")


@dataclass
class Ask:
    """A message to the default agent, timed until its answer is there."""

    message: str
    calls: int = 0
    """How many must have completed."""
    expect: str = SAID
    cards: int = 0
    answer: Answer = field(default_factory=lambda: APPROVE)
    earlier_turns: int = 0
    mode: str | None = None
    everywhere: bool = True
    """False where it is long, and all interfaces would only wait for the same work."""


def asking(*steps, **fields):
    """The model plays these steps, and then says a few words."""
    return Ask(script(*steps, SAY), **{"calls": sum(len(step["calls"]) for step in steps), **fields})


@dataclass
class Screen:
    """Timed from going to `path`, or from the last input of `act`, until the result is painted."""

    path: str
    selector: str
    text: str = ""
    count: int = 1
    """At least so many elements match the selector and hold the text."""
    act: Callable[..., Awaitable] | None = None
    buttons: tuple[str, ...] = ()
    """Each is pressed as soon as it shows."""
    as_operator: bool = False


@dataclass
class Errand:
    """Anything but a message, in each interface that offers it."""

    http: Callable[[], Awaitable] | None = None
    """Its result must be true, or hold `expect`."""
    screen: Screen | None = None
    command: tuple[str, ...] = ()
    """The arguments of `tarry`, whose output must hold `expect`."""
    expect: str = ""
    journey: Callable[..., Awaitable[float]] | None = None
    """For a page that leaves or is framed, where its own clock cannot follow. Given it, returns seconds."""
    tool: str = ""
    """One of the MCP server's, whose result must hold `expect`."""


@dataclass
class Stage:
    """A tenant of its own. Its default agent has the `ops` tools, and `api` is an admin of it alone."""

    api: Api
    operator: Api
    email: str
    agent: str
    browser: Browser
    internet: Internet

    async def set_agent(self, **fields):
        await self.operator.patch(f"/agents/{self.agent}", **fields)

    async def connect(self, name, **transport):
        """Makes it the agent's only connector, with everything allowed."""
        id = (await self.operator.post("/connectors", name=name, **transport))["id"]
        await self.set_agent(connector_ids=[id], permissions={name: "allow"})
        return id

    async def chat_with(self, *steps, turns=1, **fields):
        chat = await self.api.chat(**fields)
        for _ in range(turns):
            await stream_turn(self.api, chat, *steps)
        return chat

    async def many(self, count, make):
        return await in_parallel(make, count, 8)

    async def fetch(self, path, **params):
        """As text: parsing a long reply would be the client's time."""
        async with self.api.lean.get(f"/api/v1{path}", params=params) as reply:
            return await reply.text()

    async def until_ended(self, start, turns=1):
        """Awaits `start()`, and then the end of that many turns."""
        cursor = (await self.api.get("/me"))["cursor"]
        started = await start()
        async with aclosing(self.api.events("/me/events", last_event_id=cursor)) as events:
            async for event in events:
                if event["type"] == "turn.ended":
                    assert event["status"] == "completed", event
                    if not (turns := turns - 1):
                        return started
        raise AssertionError("the stream ended before the turns")


@asynccontextmanager
async def staged(root, browser, internet):
    operator, email = await root.new_tenant(), f"{unique()}@example.com"
    api = await operator.new_user("admin", email=email)
    stage = Stage(api, operator, email, (await api.get("/agents/default"))["id"], browser, internet.clear())
    await stage.set_agent(connector_ids=[await add_ops(operator)])
    async with lean_client(api) as api.lean:
        yield stage
