"""Setting up agents, and looking after people."""

import asyncio
from functools import partial

from benchmarks.measuring import stream_turn
from benchmarks.scenes.stage import SAID, SAY, Errand, Scenes, Screen
from benchmarks.scenes.turns import WRITE, connect_many
from tests.support.api import calls
from tests.support.people import PASSWORD, address, joined, visitor
from tests.support.screens import button

scenes = Scenes()


@scenes.add("tools in the agent's editor", 500)
async def editor(stage, size):
    await connect_many(stage, size)
    screen = Screen("/customize/tools", "[aria-label^='Permission for many.']", count=20, buttons=("many",))
    yield Errand(partial(stage.fetch, f"/agents/{stage.agent}/tools"), screen, expect="read_gauge_")


@scenes.add("tools in a connector that is refreshed", 500)
async def refreshing(stage, size):
    path = f"/connectors/{await connect_many(stage, size)}"
    screen = Screen("/manage/tools", "[aria-label=Tools] li", count=20)
    yield Errand(partial(stage.operator.post, f"{path}/refresh"), screen, expect=f"read_gauge_{size - 1}")


@scenes.add("agents that are listed", 20)
async def agents(stage, size):
    await stage.many(size, lambda n: stage.api.agent(f"Agent {n}"))
    screen = Screen("/manage/agents", "main li", "Agent ", 15)
    yield Errand(partial(stage.fetch, "/agents", limit=size), screen, expect="Agent 7")


async def add_members(stage, size):
    return await stage.many(size, lambda n: stage.api.post("/users", email=address(), name=f"Member {n}"))


@scenes.add("members that are listed", 20)
async def members(stage, size):
    await add_members(stage, size)
    screen = Screen("/manage/people", "main li", "Member ", 15)
    yield Errand(partial(stage.fetch, "/users", limit=size), screen, expect="Member 7")


@scenes.add("members, of whom one signs in", 20)
async def signing_in(stage, size):
    await add_members(stage, size)
    person, stranger = await joined(stage.api), visitor(stage.api)

    async def sign_in():
        await stranger.post("/sessions", email=person.email, password=PASSWORD)
        return stranger.http.cookies["tarry_session"]

    yield Errand(sign_in)


@scenes.add("members, of whom one is handed a card", 20)
async def handing_over(stage, size):
    await add_members(stage, size)
    colleague = await stage.operator.new_user(name="Colleague")

    async def hand_over(card):
        await stage.api.post(f"/interrupts/{card['id']}/hand-over", user_id=colleague.user_id)
        return card["id"] in str(await colleague.items("/me/interrupts"))

    async def choose(page):
        await page.get_by_role("button", name="Hand over").click()
        await page.get_by_role("combobox", name="Search colleagues").fill("Colleague")
        await page.get_by_role("option", name="Colleague").click()

    while True:
        await stage.api.send(chat := await stage.api.chat(), calls(WRITE))
        screen = Screen(f"/c/{chat}", "[role=log]", "Colleague", act=choose)
        yield Errand(partial(hand_over, await stage.api.card(chat)), screen)


@scenes.add("guests of a chat that is shared", 5)
async def guests(stage, size):
    async def open_dialog(page):
        await button(page, "Share").click()

    chat = await stage.chat_with(SAY)
    for member in await add_members(stage, size):
        share = partial(stage.api.put, f"/shares/conversation/{chat}/guests/{member['id']}", level="view")
        await share()
    screen = Screen(f"/c/{chat}", "[aria-label='People with access'] li", "Member", size, act=open_dialog)
    yield Errand(share, screen, expect="Member 0")


@scenes.add("guests who follow a turn", 5)
async def following(stage, size):
    chat, people = await stage.api.chat(), await stage.many(size, lambda _: stage.operator.new_user())
    for person in people:
        await stage.api.put(f"/shares/conversation/{chat}/guests/{person.user_id}", level="view")

    async def follow(person, cursor):
        path, headers = f"/api/v1/conversations/{chat}/events", {"Authorization": f"Bearer {person.token}"}
        async with stage.api.lean.get(path, params={"after": cursor}, headers=headers) as reply:
            async for line in reply.content:
                if b"text.delta" in line and SAID.encode() in line:
                    return True
        return False

    async def speak(cursor):
        heard = asyncio.gather(*(follow(person, cursor) for person in people))
        await stream_turn(stage.api, chat, SAY)
        return all(await heard)

    while True:
        yield Errand(partial(speak, (await stage.api.get(f"/conversations/{chat}"))["cursor"]))


@scenes.add("agents in the usage report", 5)
async def usage(stage, size):
    async def use(number):
        await stage.chat_with(SAY, agent_id=await stage.api.agent(f"Agent {number}"))

    await stage.many(size, use)
    screen = Screen("/manage/usage", "[aria-label='By agent'] li", count=5)
    yield Errand(partial(stage.fetch, "/usage"), screen, expect="Agent ")


@scenes.add("entries in the audit log", 100)
async def audit(stage, size):
    await stage.many(size, lambda n: stage.api.patch("/tenant", name=f"Name {n}"))
    screen = Screen("/manage/audit", "[aria-label='Audit log'] li", count=20)
    yield Errand(partial(stage.fetch, "/audit/export"), screen, expect=f"Name {size - 1}")


@scenes.add("writes in the list of changes", 10)
async def changes(stage, size):
    await stage.set_agent(permissions={"ops": "allow"})
    await stage.chat_with(calls(*[WRITE] * size), SAY)
    screen = Screen("/manage/changes", "[aria-label=Changes] li", count=10)
    yield Errand(partial(stage.fetch, "/changes", limit=size), screen, expect="restart")
