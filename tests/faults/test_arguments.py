"""Arguments that are legal JSON, and still cannot be checked or stored in the usual way."""

import pytest

from tests.faults.awkward_tools import AWKWARD
from tests.support.api import ECHO, call, calls


@pytest.fixture
async def chat(api):
    awkward = await api.post("/connectors", name="awkward", python=AWKWARD)
    return await api.chat(
        await api.agent(connector_ids=[awkward["id"]], permissions={"awkward.scale": "ask"})
    )


async def test_a_number_too_large_to_store_is_refused_and_never_becomes_null(api, chat):
    sent = await api.send(chat, calls(("scale", '{"factor": 1e999}')), ECHO)
    turn = await api.turn_when(sent, lambda turn: turn["calls"] and turn["calls"][0]["status"] != "pending")
    assert turn["calls"][0]["status"] == "failed" and "1e999" in turn["calls"][0]["error"]


async def test_a_pattern_that_backtracks_does_not_freeze_the_server(api, chat):
    turn = await api.run(chat, call("greet", name="a" * 60 + "!"), call("greet", name="Ada L"), ECHO)
    assert "do not fit the tool's schema" in turn["calls"][0]["error"]
    assert turn["text"].strip() == "hello Ada L"


async def test_json_inside_a_text_argument_has_the_same_limits(api, chat):
    turn = await api.run(chat, call("draw_chart", title="A chart", spec="[" * 5000 + "]" * 5000))
    assert turn["status"] == "completed" and "may nest" in turn["calls"][0]["error"]
