"""Each scene at its usual size and at ten times that, through every interface that offers it."""

import asyncio
import re
import time
from collections import defaultdict
from contextlib import aclosing
from http.server import ThreadingHTTPServer

from benchmarks.interfaces.http import Http
from benchmarks.interfaces.page import Page, chromium
from benchmarks.interfaces.protocols import A2a, AgUi, Completions, Converse, Mcp
from benchmarks.interfaces.terminal import Cli
from benchmarks.measuring import command, figure, on_database, report, spread
from benchmarks.scenes import chats, files, signing_in, team, turns, work
from benchmarks.scenes.stage import staged
from tests.web.internet import serve_internet
from tests.web.offline import SITE

INTERFACES = (Http, Page, Cli, Converse, Completions, Mcp, AgUi, A2a)
SCENES = [each for module in (chats, turns, files, work, team, signing_in) for each in module.scenes]
MOST_RUNS = 20
RAISED_LIMITS = {"max_lanes": 100, "max_searches": 10}


async def repeat(interface, cases, case, seconds):
    """Runs for about `seconds`, and at least once, after a run to warm up."""
    taken, deadline = [], time.monotonic() + seconds
    while len(taken) < 2 or (len(taken) <= MOST_RUNS and time.monotonic() < deadline):
        case = await anext(cases, case)
        await asyncio.sleep(0.02)  # for the last run's after-work
        async with asyncio.timeout(330):
            taken.append(await interface.time(case))
        if len(taken) == 1:
            deadline = time.monotonic() + seconds
    return {"p50_ms": spread(taken[1:])["p50_ms"], "runs": len(taken) - 1}


async def play(scene, size, stage, interfaces, seconds):
    """The figures of one scene at one size, by interface."""
    figures = {}
    async with stage as stage, aclosing(scene.cases(stage, size)) as cases:
        case = await anext(cases)
        for kind in interfaces:
            if kind.offers(case):
                async with aclosing(kind(stage)) as interface:
                    figures[kind.name] = await figure(repeat(interface, cases, case, seconds))
    return figures


async def measure(database, only, through, seconds, scale):
    """`only` and `through` are patterns for the scenes and the interfaces. `scale` multiplies both sizes."""
    interfaces, began = [kind for kind in INTERFACES if re.search(through, kind.name)], time.monotonic()
    ThreadingHTTPServer.request_queue_size = 100  # past the default of 5, a connection waits for a second
    with serve_internet() as internet:
        origins = f'["{internet.url()}", "{internet.url(host=SITE)}"]'
        settings = RAISED_LIMITS | {"web_private_origins": origins}
        settings |= {"max_workflow_steps": 500} if scale > 1 else {}
        async with (
            on_database(database, module="tests.web.offline", **settings) as api,
            chromium() as browser,
        ):
            for scene in (each for each in SCENES if re.search(only, each.name)):
                lines = defaultdict(dict)
                for size in (each * scale for each in scene.sizes):
                    playing = play(scene, size, staged(api, browser, internet), interfaces, seconds)
                    for name, figures in (await figure(playing)).items():
                        lines[name][size] = figures
                for name, by_size in lines.items():
                    report(
                        benchmark="features", database=database, scene=scene.name, through=name, at=by_size
                    )
    return {"took_seconds": round(time.monotonic() - began)}


if __name__ == "__main__":
    command("features", measure, only="", through="", seconds=0.3, scale=1)
