"""The other ways in. Each is spoken by hand, so that no client library's time is counted."""

import json

from benchmarks.interfaces.http import answer
from benchmarks.interfaces.interface import Interface
from benchmarks.measuring import stopwatch
from benchmarks.scenes.stage import Ask
from tests.support.api import unique

HEADERS = {"Accept": "application/json, text/event-stream", "A2A-Version": "1.0"}


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def events_in(text):
    return [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data: {")]


class Protocol(Interface):
    async def open(self, ask):
        self.chat, self.thread, self.messages = None, unique(), []

    async def post(self, path, body):
        async with self.api.lean.post(path, json=body, headers=HEADERS) as reply:
            return await reply.text()

    def remember(self, role, content):
        self.messages.append({"id": unique(), "role": role, "content": content})


class Converse(Protocol):
    name = "/converse"

    async def say(self, ask):
        turn = json.loads(
            await self.post("/api/v1/converse", {"message": ask.message, "conversation_id": self.chat})
        )
        while turn["status"] == "waiting":
            for card in turn["interrupts"]:
                await answer(self.api, card, ask)
            turn = json.loads(await self.stage.fetch(f"/converse/{turn['turn_id']}"))
        self.chat = turn["conversation_id"]
        return turn["text"]


class Completions(Protocol):
    name, answers_cards = "Chat Completions", False

    async def say(self, ask):
        self.remember("user", ask.message)
        body = {"model": "Assistant", "messages": self.messages, "stream": True}
        chunks = events_in(await self.post("/v1/chat/completions", body))
        self.remember(
            "assistant", said := "".join(each["choices"][0]["delta"].get("content", "") for each in chunks)
        )
        return said


class Mcp(Protocol):
    name, answers_cards = "MCP", False

    @classmethod
    def offers(cls, case):
        return super().offers(case) if isinstance(case, Ask) else case.tool

    async def time_errand(self, errand):
        async def run():
            reply = await self.post("/mcp", rpc("tools/call", name=errand.tool, arguments={}))
            assert errand.expect in events_in(reply)[-1]["result"]["structuredContent"]["text"], reply[-500:]

        return await stopwatch(run())

    async def say(self, ask):
        arguments = {"message": ask.message, "conversation_id": self.chat}
        reply = await self.post("/mcp", rpc("tools/call", name="ask_assistant", arguments=arguments))
        result = events_in(reply)[-1]["result"]["structuredContent"]
        self.chat = result["conversation_id"]
        return result["text"]


class AgUi(Protocol):
    name = "AG-UI"

    async def say(self, ask):
        self.remember("user", ask.message)
        resume = None
        while True:
            body = {"threadId": self.thread, "runId": unique(), "messages": self.messages, "resume": resume}
            events = events_in(await self.post("/ag-ui/Assistant", body))
            if not (cards := events[-1]["outcome"].get("interrupts")):
                break
            resume = [
                {"interruptId": each["id"], "status": "resolved", "payload": ask.answer.body}
                for each in cards
            ]
        said = "".join(each["delta"] for each in events if each["type"] == "TEXT_MESSAGE_CONTENT")
        self.remember("assistant", said)
        return said


class A2a(Protocol):
    name = "A2A"

    async def say(self, ask):
        fields = {"parts": [{"text": ask.message}], "contextId": self.chat}
        while True:
            message = {"messageId": unique(), "role": "ROLE_USER", **fields}
            reply = await self.post("/a2a/Assistant", rpc("SendStreamingMessage", message=message))
            last = events_in(reply)[-1]["result"]["statusUpdate"]
            self.chat = last["contextId"]
            if last["status"]["state"] != "TASK_STATE_INPUT_REQUIRED":
                return reply
            [card] = [part["data"] for part in last["status"]["message"]["parts"] if "data" in part]
            given = {"interrupt_id": card["interrupt_id"], "digest": card["digest"], **ask.answer.body}
            fields = {"parts": [{"data": given}], "contextId": self.chat, "taskId": last["taskId"]}
