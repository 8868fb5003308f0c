"""Lanes, workflows, tasks, automations and webhooks."""

import asyncio
from datetime import UTC, datetime
from functools import partial

from standardwebhooks import Webhook
from temporalio.client import Client

from benchmarks.measuring import STREAM
from benchmarks.scenes.chats import pressing
from benchmarks.scenes.stage import ANSWER, SAID, SAY, Errand, Scenes, Screen
from benchmarks.scenes.turns import READ, lookups
from tests.orchestration.scenes import save, source
from tests.support.api import calls, unique
from tests.support.mock_model import script
from tests.support.receiver import receiving
from tests.support.screens import button, composer, submit
from tests.support.wire import until
from tests.teams.test_automations import YEARLY, described, schedule_of

scenes = Scenes()


@scenes.add("lanes", 5)
async def lanes(stage, size):
    async def join(number):
        tenant = await stage.operator.new_tenant(f"Tenant {number}")
        await tenant.post("/users", email=stage.email, role="admin")
        return tenant.tenant_id

    async def follow_up(page):
        await page.locator(ANSWER).nth(size - 1).wait_for()
        await composer(page).fill(script(SAY))
        await composer(page).press("Enter")

    start = partial(stage.api.post, "/fanouts", tenant_ids=await stage.many(size, join))
    while True:
        first = await stage.until_ended(partial(start, text="Hello"), size)
        yield Errand(
            partial(stage.until_ended, partial(start, text=script(SAY)), size),
            Screen(f"/lanes/{first['id']}", ANSWER, SAID, size, act=follow_up),
        )


@scenes.add("lanes, which are refused", 500, tenfold=False)
async def too_many_lanes(stage, size):
    body = {"text": "Hello", "tenant_ids": [unique() for _ in range(size)]}
    yield Errand(partial(refusal, stage, "/fanouts", body), expect="100")


@scenes.add("steps in a workflow, which is refused", 500, tenfold=False)
async def too_many_steps(stage, size):
    body = {"source": source(*lookups(size))}
    yield Errand(partial(refusal, stage, "/workflows", body), expect="TARRY_MAX_WORKFLOW_STEPS")


async def refusal(stage, path, body):
    reply = await stage.api.raw("POST", path, body)
    assert reply.is_client_error, reply.text
    return reply.json()["detail"]


@scenes.add("workflow steps in a chain", 5)
async def chain(stage, size):
    path, last = f"/workflows/{await save(stage.api, *lookups(size, chained=True))}", f"value of {size - 1}"

    async def run():
        async with stage.api.lean.post(f"/api/v1{path}/runs", json={}, headers=STREAM) as reply:
            return await reply.text()

    async def run_on(page):
        await button(page, "Run").click()
        await submit(page, "Run")

    yield Errand(run, Screen(path, ANSWER, last, act=run_on), tool="run_flow", expect=last)


@scenes.add("workflow steps that are checked and drawn", 5)
async def editing(stage, size):
    steps = lookups(size, chained=True)
    yield Errand(
        partial(stage.api.post, "/workflows/check", source=source(*steps)),
        Screen(f"/workflows/{await save(stage.api, *steps)}", "[aria-label=Steps] > li", count=size),
        expect=f"s{size - 1}",
    )


@scenes.add("subtasks in an agent's task", 5)
async def task(stage, size):
    api, assignee = stage.api, {"kind": "agent", "id": stage.agent}

    async def work(path):
        await stage.until_ended(partial(api.post, f"{path}/start"))
        return (await api.post(f"{path}/review", decision="accept"))["status"]

    while True:
        made = await api.post(
            "/tasks", title="Patch", assignee=assignee, subtasks=[{"title": "A host"}] * size
        )
        path = f"/tasks/{made['id']}"
        screen = Screen(path, "[aria-label=Details]", "Done", buttons=("Start", "Accept"))
        yield Errand(partial(work, path), screen, expect="done")


@scenes.add("tasks that are listed", 20)
async def tasks(stage, size):
    await stage.many(size, lambda n: stage.api.post("/tasks", title=f"Patch {n}"))
    screen = Screen("/tasks", "[aria-label=Tasks] li", count=20)
    yield Errand(partial(stage.fetch, "/tasks", limit=size), screen, expect="Patch 7")


def automate(stage, *steps, name="Check", **fields):
    return stage.api.post("/automations", name=name, agent_id=stage.agent, message=script(*steps), **fields)


@scenes.add("calls in an automation's run", 3)
async def automation(stage, size):
    async def run(path):
        started = await stage.until_ended(partial(stage.api.post, f"{path}/runs"))
        return len((await stage.api.get(f"/turns/{started['turn_id']}"))["calls"]) == size

    while True:
        path = f"/automations/{(await automate(stage, calls(*[READ] * size), SAY))['id']}"
        screen = Screen(path, "[aria-label=Runs] li", "Completed", act=pressing("text=Run now"))
        yield Errand(partial(run, path), screen)


@scenes.add("signed webhooks that start an automation", 1)
async def triggers(stage, size):
    made = await automate(stage, SAY)

    async def trigger(_):
        id, now = unique(), datetime.now(UTC)
        headers = {"webhook-id": id, "webhook-timestamp": str(int(now.timestamp()))}
        headers["webhook-signature"] = Webhook(made["secret"]).sign(id, now, "{}")
        return await stage.api.ok("POST", made["trigger_url"], content="{}", headers=headers)

    yield Errand(partial(stage.until_ended, partial(stage.many, size, trigger), size), expect="run_id")


@scenes.add("schedules that fire at once", 3)
async def firing(stage, size):
    """The engine is told to fire each now, as its clock would."""

    async def schedule(number):
        made = await automate(stage, SAY, name=f"Check {number}", schedule=YEARLY)
        await described(handle := schedule_of(temporal, made))
        return handle

    async def fire():
        return await asyncio.gather(*(each.trigger() for each in handles))

    temporal = await Client.connect(stage.api.server.temporal_address)
    while True:  # a schedule whose last run is still closing would wait for it
        handles = await stage.many(size, schedule)
        yield Errand(partial(stage.until_ended, fire, size))


@scenes.add("scheduled automations that are listed", 10)
async def schedules(stage, size):
    leap_day = {"cron": "30 6 29 2 *", "time_zone": "Europe/Berlin"}
    await stage.many(size, lambda n: automate(stage, SAY, name=f"Check {n}", schedule=leap_day))
    await asyncio.sleep(size / 50)  # while the engine is told of them
    screen = Screen("/automations", "[aria-label=Automations] li", count=10)
    yield Errand(partial(stage.fetch, "/automations", limit=size), screen, expect="Check 7")


@scenes.add("webhooks that hear of a turn", 2)
async def webhooks(stage, size):
    async def deliver():
        receiver.requests.clear()
        await stage.chat_with(SAY)
        await until(lambda: len(receiver.requests) == size)
        return receiver.of("turn.ended")

    async with receiving() as receiver:
        hook = partial(
            stage.operator.post, "/webhooks", url=receiver.url, scope="tenant", events=["turn.ended"]
        )
        await stage.many(size, lambda _: hook())
        while True:
            yield Errand(deliver)
