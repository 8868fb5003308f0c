"""What a person does with chats."""

import io
import zipfile
from functools import partial

from benchmarks.scenes.stage import ANSWER, SAY, SECTION, Errand, Scenes, Screen
from benchmarks.scenes.turns import READ, WRITE
from tests.support.api import calls, unique
from tests.support.mock_model import script
from tests.support.screens import button

scenes = Scenes()


# It is the first of all, since the model looks through every request that it has had.
@scenes.add("words before a stop", 200)
async def stopping(stage, size):
    api, model = stage.api, stage.api.server.env["TARRY_MODEL_BASE_URL"].removesuffix("/v1")

    async def stop(turn, gate):
        """Until the model's end of the connection sees it closed."""
        stopped = await api.post(f"/turns/{turn}/stop")
        while (await api.get(f"{model}/requests", containing=gate))[0]["open"]:
            pass
        return stopped["status"]

    while True:
        chat, gate = await api.chat(), unique()
        turn = await api.send(chat, {"chunks": size + 1, "hold": gate, "hold_after": size})
        await api.turn_when(turn, lambda turn: f"w{size - 1}" in turn["text"])
        screen = Screen(f"/c/{chat}", ANSWER, f"w{size - 1}", act=pressing("[aria-label=Stop]"))
        try:
            yield Errand(partial(stop, turn, gate), screen, ("runs", "stop", turn, "--json"), "stopped")
        finally:
            await api.raw("POST", f"/turns/{turn}/stop")


@scenes.add("turns in a chat that is opened", 20)
async def opening(stage, size):
    chat = await stage.chat_with({"text": SECTION}, turns=size)
    yield Errand(
        partial(stage.fetch, f"/conversations/{chat}"),
        Screen(f"/c/{chat}", ANSWER, "checkout"),
        ("chat", "--resume", chat, "--json"),
        "checkout",
    )


@scenes.add("words in a regenerated answer", 200)
async def regenerating(stage, size):
    while True:
        turn = await stage.api.run(chat := await stage.api.chat(), {"chunks": size})
        again = partial(stage.api.post, f"/turns/{turn['id']}/regenerate")
        second = "[role=log] article[aria-busy=false]:has([aria-label='Previous version']) .prose"
        yield Errand(
            partial(stage.until_ended, again),
            Screen(f"/c/{chat}", second, f"w{size - 1}", act=pressing("[aria-label=Regenerate]")),
        )


@scenes.add("turns before an edited message", 10)
async def editing(stage, size):
    async def edit_on(text, page):
        await button(page, "Edit").last.click()
        await page.get_by_role("textbox", name="Edited text").fill(text)
        await button(page, "Save and send").click()

    chat = await stage.chat_with({"text": SECTION}, turns=size)
    while True:
        turn, text = await stage.api.run(chat, SAY), script({"text": (mark := unique())})
        edit = partial(stage.api.post, f"/turns/{turn['id']}/edit", text=text)
        yield Errand(
            partial(stage.until_ended, edit), Screen(f"/c/{chat}", ANSWER, mark, act=partial(edit_on, text))
        )


@scenes.add("messages that steer a turn", 1)
async def steering(stage, size):
    """The model is let go once they are sent."""
    api, model = stage.api, stage.api.server.env["TARRY_MODEL_BASE_URL"].removesuffix("/v1")

    async def steer(turn, queued, gate):
        for each in queued:
            await api.post(f"/turns/{each}/steer")
        await stage.until_ended(partial(api.raw, "POST", f"{model}/release/{gate}"))
        return len((await api.get(f"/turns/{turn}"))["steps"][1]["steering"]) == size

    while True:
        chat, gate = await api.chat(), unique()
        turn = await api.send(chat, calls(READ, hold=gate), SAY)
        queued = [await api.send(chat, text=f"Use host {n}") for n in range(size)]
        first = pressing("[aria-label=Queue] li:first-child >> text=Steer")
        screen = Screen(f"/c/{chat}", "[aria-label=Queue] li", "Steering", act=first)
        try:
            yield Errand(partial(steer, turn, queued, gate), screen)
        finally:
            await api.delete(f"/conversations/{chat}")


def pressing(selector):
    return lambda page: page.locator(selector).click()


@scenes.add("queued messages", 3)
async def queueing(stage, size):
    async def send_all():
        chat = await stage.api.chat()
        return [await stage.api.send(chat, SAY) for _ in range(size)]

    yield Errand(partial(stage.until_ended, send_all, size))


@scenes.add("turns that are compacted", 3)
async def compacting(stage, size):
    api, url = stage.api, stage.api.server.env["TARRY_MODEL_BASE_URL"]
    fields = {"provider": "compatible", "name": "small", "base_url": url, "context_window": 3000 * size}
    small = await stage.operator.post("/models", **fields)

    async def go_on(chat):
        turn = await stage.until_ended(partial(api.send, chat, SAY))
        return [step["kind"] for step in (await api.get(f"/turns/{turn}"))["steps"]]

    while True:
        chat = await stage.chat_with({"text": "x" * 12_000}, turns=size)
        await api.patch(f"/conversations/{chat}", model=small["id"])
        yield Errand(partial(go_on, chat), expect="summary")


async def fill(stage, size):
    return await stage.many(
        size, lambda n: stage.chat_with({"text": f"ticket{n}x {SECTION}"}, title=f"Case {n}")
    )


@scenes.add("chats that are searched", 20)
async def searching(stage, size):
    await fill(stage, size)
    only = "nav[aria-label=Chats] li:only-child"
    yield Errand(
        partial(stage.fetch, "/conversations", q="ticket7x"),
        Screen("/", only, "Case 7", act=lambda page: page.get_by_role("searchbox").fill("ticket7x")),
        expect="Case 7",
    )


@scenes.add("chats that are exported", 20)
async def exporting(stage, size):
    async def export():
        archive = zipfile.ZipFile(io.BytesIO((await stage.api.raw("GET", "/me/export")).content))
        return len(archive.namelist()) == 2 * size

    await fill(stage, size)
    yield Errand(export)


@scenes.add("turns in a chat that is deleted", 3)
async def deleting(stage, size):
    async def delete(path):
        await stage.api.delete(path)
        return await stage.api.refused("GET", path)

    while True:
        chat = await stage.chat_with(SAY, turns=size)
        yield Errand(partial(delete, f"/conversations/{chat}"), expect="not_found")


@scenes.add("cards in the inbox", 10)
async def inbox(stage, size):
    async def park(_):
        await stage.api.send(chat := await stage.api.chat(), calls(WRITE))
        await stage.api.card(chat)

    await stage.many(size, park)
    screen = Screen("/inbox", "main button", "Approve", min(size, 20))
    yield Errand(partial(stage.fetch, "/me/interrupts", limit=200), screen, expect="restart")


@scenes.add("steps in a run that is inspected", 5)
async def inspecting(stage, size):
    turn = await stage.api.run(await stage.api.chat(), *[calls(READ)] * size, SAY)
    run = turn["workflow_id"]
    yield Errand(
        partial(stage.operator.get, f"/operations/runs/{run}"),
        Screen(f"/operations/runs/{run}", "[aria-label=Timeline] li", "ops.lookup", size, as_operator=True),
        ("runs", "show", run),
        "lookup",
    )


@scenes.add("runs that are listed", 20)
async def listing_runs(stage, size):
    await fill(stage, size)
    tenant = stage.api.tenant_id
    yield Errand(
        partial(stage.operator.get, "/operations/runs", tenant_id=tenant, limit=size),
        Screen(f"/operations?tenant_id={tenant}", "[aria-label=Runs] li", count=20, as_operator=True),
        ("runs", "list", f"--tenant={tenant}", f"--limit={size}"),
        "completed",
    )


@scenes.add("steps in a run that is retried", 3)
async def retrying(stage, size):
    while True:
        turn = await stage.api.run(await stage.api.chat(), *[calls(READ)] * size, SAY | {"fail": [400]})
        retry = partial(stage.operator.post, f"/operations/runs/{turn['workflow_id']}/retry")
        yield Errand(retry, command=("runs", "retry", turn["id"], "--json"), expect="workflow_id")
