"""What many parked approvals cost, and how fast one of them resumes."""

import asyncio
import time

from benchmarks.measuring import command, footprint, in_parallel, on_database, spread
from tests.support.api import call
from tests.support.cards import OPS
from tests.support.mock_model import script

IDLE_SECONDS = 20


async def until_event(response, kind, holding=b""):
    async for line in response.content:
        if line == f"event: {kind}\n".encode() and holding in await response.content.readline():
            return
    raise AssertionError(f"no {kind}")


async def measure(database, approvals):
    async with on_database(database) as api:
        agent = await api.agent(connector_ids=[(await api.post("/connectors", name="ops", python=OPS))["id"]])
        body = {"text": script(call("restart", service="web"), {"text": "done"})}

        async def park(_):
            path = f"/api/v1/conversations/{(chat := await api.chat(agent))}/messages"
            async with api.lean.post(path, json=body, headers={"Accept": "text/event-stream"}) as events:
                await until_event(events, "interrupt.opened")
            return chat

        async def resume(chat):
            """From the answer until the approved call has its result, and until the model speaks again."""
            snapshot = await api.get(f"/conversations/{chat}")
            async with api.lean.get(
                f"/api/v1/conversations/{chat}/events?after={snapshot['cursor']}"
            ) as events:
                await asyncio.sleep(0.1)
                began = time.perf_counter()
                await api.answer(snapshot["turns"][0]["interrupts"][0])
                await until_event(events, "call.updated", b'"status":"completed"')
                called = time.perf_counter() - began
                await until_event(events, "text.delta")
                return called, time.perf_counter() - began

        chats, megabytes = [], []
        for _ in range(5):
            chats += await in_parallel(park, approvals // 5, 16)
            megabytes.append({name: round(held) for name, (_, held) in footprint(api).items()})
        await asyncio.sleep(15)  # the engine's timers for the last of them
        before = footprint(api)
        await asyncio.sleep(IDLE_SECONDS)
        after = footprint(api)
        resumed = [await resume(chat) for chat in chats[:: max(approvals // 60, 1)]]
        return {
            "idle_percent_of_a_core": {
                name: round((after[name][0] - before[name][0]) / IDLE_SECONDS * 100, 2) for name in after
            },
            "megabytes_at_each_fifth": megabytes,
            "answer_to_result": spread(called for called, _ in resumed),
            "answer_to_next_word": spread(spoke for _, spoke in resumed),
        }


if __name__ == "__main__":
    command("parked", measure, approvals=10_000)
