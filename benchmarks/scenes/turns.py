"""What an agent does in a turn."""

import itertools
import sqlite3
import sys
from contextlib import closing

from benchmarks.scenes.stage import Answer, Ask, Scenes, asking
from examples.change_plans.fleet import Fleet
from tarry.cli.demo_connector import serve_example
from tests.change_plans.demo import Demo, edit
from tests.files.test_skills import plugin
from tests.orchestration.scenes import delegation, save, tool
from tests.support.api import call, calls, unique
from tests.support.cards import OPS, QUESTIONS
from tests.support.mock_model import script
from tests.tools.test_custom_tools import definition, program, request_to
from tests.web.internet import EXA_KEY, article, result
from tests.web.offline import SITE

scenes = Scenes()
READ, WRITE = ("lookup", {"key": "a"}), ("restart", {"service": "web"})


@scenes.add("words in an answer", 200)
async def answer(stage, size):
    yield Ask(script({"chunks": size}), expect=f"w{size - 1}")


@scenes.add("turns before a message", 10)
async def history(stage, size):
    for words in itertools.count(20):  # so that no answer is taken for the one before it
        yield Ask(script({"chunks": words}), expect=f"w{words - 1}", earlier_turns=size)


@scenes.add("reads in a row", 3)
async def reads_in_a_row(stage, size):
    yield asking(*[calls(READ)] * size)


@scenes.add("reads at once", 3)
async def reads_at_once(stage, size):
    yield asking(calls(*[READ] * size))


@scenes.add("allowed writes at once", 3)
async def writes(stage, size):
    await stage.set_agent(permissions={"ops": "allow"})
    yield asking(calls(*[WRITE] * size))


@scenes.add("approvals", 1)
async def approvals(stage, size):
    yield asking(*[calls(WRITE)] * size, cards=size)


@scenes.add("questions", 1)
async def questions(stage, size):
    chosen = Answer({"answers": [{"choices": ["eu"]}]}, ("eu", "Submit"), "Enter skips", "1")
    yield asking(*[call("ask_user", questions=QUESTIONS[:1])] * size, cards=size, answer=chosen)


@scenes.add("connectors, of which the agent asks for one", 5)
async def integration(stage, size):
    await stage.set_agent(connector_ids=[])
    await stage.many(size - 1, lambda n: stage.operator.post("/connectors", name=f"other{n}", python=OPS))
    steps = call("request_integration", integration="ops"), calls(READ)
    add = Answer({"decision": "approve"}, ("Just this chat",), "Add it?", "y")
    yield asking(*steps, cards=1, answer=add, everywhere=False)


@scenes.add("edits in a confirmed change plan", 5)
async def change_plan(stage, size):
    with serve_example(stage.api.server.data_dir.parent / unique()) as example:
        await stage.connect(
            "plans", url=f"{example.url}/mcp", headers={"Authorization": f"Bearer {example.token}"}
        )
        await stage.operator.patch(f"/users/{stage.api.user_id}", rights=example.rights)
        demo = Demo(stage.api, {}, Fleet(example.fleet))
        while True:
            plan = await demo.plan([edit(f"key{n}", unique()) for n in range(size)], "submit", "approve")
            yield asking(call("execute_plan", plan_id=plan), cards=1)


@scenes.add("subtasks in a confirmed proposal", 5)
async def proposal(stage, size):
    plan = call("propose_task", title="Patch", goal="Patch all.", subtasks=[{"title": "A host"}] * size)
    confirm = Answer({"decision": "approve"}, ("Confirm",), "Create", "y")
    yield asking(plan, cards=1, answer=confirm, mode="plan")


@scenes.add("subagents", 1)
async def subagents(stage, size):
    await stage.set_agent(subagent_ids=[await stage.operator.agent("Worker", visibility="read_only")])
    yield asking(calls(*[delegation("Worker", {"text": "done"})] * size))


def lookups(size, chained=False):
    steps = [tool(f"s{n}", "lookup", key=str(n)) for n in range(size)]
    return [step | {"needs": [f"s{n - 1}"] if n and chained else []} for n, step in enumerate(steps)]


@scenes.add("workflow steps side by side", 5)
async def mentioned_workflow(stage, size):
    await save(stage.api, *lookups(size))
    yield Ask("@Flow", 1, f"value of {size - 1}")


async def connect_many(stage, size):
    name = {500: "server", 5000: "tenfold"}[size]
    return await stage.connect("many", python=f"tests.support.many_tools:{name}")


@scenes.add("tools on the agent", 500)
async def many_tools(stage, size):
    await connect_many(stage, size)
    yield asking(call("find_tools", query="read gauge 7"), call("read_gauge_7"))


@scenes.add("skills on the agent", 20)
async def skills(stage, size):
    kit = await stage.api.ok("POST", "/plugins/import", content=plugin(*(f"s{n}" for n in range(size))))
    await stage.operator.put(f"/agents/{stage.agent}/plugins/{kit['id']}")
    yield asking(call("load_skill", name="kit:s7"))


@scenes.add("megabytes in a tool's result", 5)
async def large_result(stage, size):
    yield asking(call("dump", characters=size * 1_000_000), everywhere=False)


@scenes.add("calls to a command connector", 3)
async def command_connector(stage, size):
    await stage.connect("piped", command=[sys.executable, "-m", "tests.support.ops_tools"])
    yield asking(calls(*[READ] * size), everywhere=False)


async def use_custom_tool(stage, action, times=1):
    saved = await stage.operator.post("/custom-tools", definition=definition(action))
    await stage.set_agent(connector_ids=[saved["id"]], permissions={"mine": "allow"})
    return asking(calls(*[("mine__mine", {})] * times), everywhere=False)


@scenes.add("calls to a custom request", 3)
async def custom_request(stage, size):
    yield await use_custom_tool(stage, request_to(stage.internet.page("/order", "shipped")), size)


@scenes.add("calls to a custom program", 1)
async def custom_program(stage, size):
    yield await use_custom_tool(stage, program("print('done')"), size)


@scenes.add("rows from a custom query", 100)
async def custom_query(stage, size):
    file = stage.api.server.data_dir.parent / unique()
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("create table orders (id, total)")
        db.executemany("insert into orders values (?, ?)", enumerate(range(size)))
    action = {"kind": "query", "query": "select * from orders", "sqlite_file": str(file)}
    yield await use_custom_tool(stage, action)


async def open_the_web(stage, results):
    stage.internet.results = results
    await stage.operator.put(
        "/web/search-service", kind="exa", url=stage.internet.url("/exa"), api_key=EXA_KEY
    )
    await stage.set_agent(permissions={"web:read": "allow"})


@scenes.add("web searches", 1)
async def web_searches(stage, size):
    await open_the_web(stage, [result(f"https://site{n}.test/") for n in range(10)])
    yield asking(calls(*[("web_search", {"query": "tides"})] * size))


def long_article(stage, path, words, **options):
    paragraphs = (f"Tide {n} came in at noon, well above the mark." for n in range(words // 10))
    return stage.internet.page(path, article("Acme", "</p><p>".join(paragraphs)), **options)


@scenes.add("words on a web page", 2000)
async def web_page(stage, size):
    await open_the_web(stage, [])
    yield asking(call("read_pages", urls=[long_article(stage, "/tides", size)]), everywhere=False)


@scenes.add("words on a company's site", 500)
async def company(stage, size):
    home = long_article(stage, "/", size, host=SITE)
    await open_the_web(stage, [result(home, "Acme", company={"name": "Acme", "foundedYear": 1998})])
    yield asking(call("look_up_company", email_domain=SITE), everywhere=False)
