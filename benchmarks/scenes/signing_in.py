"""Ways in that pass through another site: single sign-on, a connector's sign-in, and the embedded panel."""

import json
from functools import partial

from starlette.responses import HTMLResponse
from yarl import URL

from benchmarks.measuring import stopwatch
from benchmarks.scenes.stage import ANSWER, SAID, SAY, Errand, Scenes
from tests.people.test_sign_on import sign_on, someone
from tests.support.api import call, unique
from tests.support.mock_model import script
from tests.support.oidc_provider import CLIENT
from tests.support.page import issue_credential
from tests.support.people import running_provider, visitor
from tests.support.screens import button, composer, fill
from tests.tools.hosting import serving
from tests.tools.issuer import protected

scenes = Scenes()


@scenes.add("groups at a single sign-on", 10)
async def single_sign_on(stage, size):
    api, groups = stage.operator, [f"group{n}" for n in range(size)]
    claims = someone(groups=groups)

    async def over_http():
        return (await (await sign_on(api, provider, claims)).get("/me"))["tenants"]

    async def on_the_page(page):
        await page.context.clear_cookies()
        await page.goto("/signin")
        await page.get_by_role("link", name="Continue with Company").click()
        await fill(page, {"Claims": json.dumps(claims)})
        return await from_press(button(page, "Continue"), composer(page))

    with running_provider(api.server.data_dir.parent) as issuer:
        provider = (await api.post("/sso/providers", name="Company", issuer=issuer, **CLIENT))["id"]
        rules = [{"provider_id": provider, "group": name, "rights": [name]} for name in groups]
        await api.put("/sso/rules", items=rules)
        try:
            while True:
                yield Errand(over_http, journey=on_the_page, expect=groups[-1])
        finally:
            await api.delete(f"/sso/providers/{provider}")


async def from_press(pressed, result):
    async def press_and_look():
        await pressed.dispatch_event("click")
        await result.wait_for()

    await pressed.wait_for()
    return await stopwatch(press_and_look())


@scenes.add("turns that a connector's sign-in resumes", 1)
async def connector_sign_in(stage, size):
    api, browser = stage.api, visitor(stage.api, stage.api.tenant_id)
    browser.http.cookies["tarry_session"] = await issue_credential(api, "session")

    async def park(_):
        await api.send(chat := await api.chat(), call("write"), SAY)
        return await api.card(chat)

    async def allow(card):
        there = URL((await browser.post(f"/interrupts/{card['id']}/authorize"))["url"])
        return (await browser.http.get(issuer.decide(there.query))).headers["location"]

    async def on_the_page(card, page):
        await page.goto(f"/c/{card['conversation_id']}")
        await button(page, "Authorize").click()
        return await from_press(page.get_by_role("link", name="Allow"), page.locator(ANSWER, has_text=SAID))

    async with protected(lists_freely=True) as issuer:
        while True:
            await stage.connect(
                f"crm{unique()[:8]}", url=issuer.front.url, oauth_client={"issuer": issuer.url}
            )
            card, *_ = await stage.many(size, park)
            over_http = partial(stage.until_ended, partial(allow, card), size)
            yield Errand(over_http, journey=partial(on_the_page, card), expect=card["conversation_id"])


@scenes.add("words in an answer in the embedded panel", 200)
async def embedded_panel(stage, size):
    tag = f'<script src="{stage.api.server.url}/flyout.js" data-tenant="{stage.api.tenant_id}"></script>'

    async def ask(page):
        panel = page.frame_locator("iframe")
        await page.goto(site)
        await button(page, "Ask Tarry").click()
        await composer(panel).or_(button(panel, "Sign in")).wait_for()
        if await button(panel, "Sign in").is_visible():
            await button(panel, "Sign in").click()
        await composer(panel).fill(script({"text": "word " * (size - 1) + (mark := unique())}))
        return await from_press(button(panel, "Send"), panel.locator(ANSWER, has_text=mark))

    async with serving(HTMLResponse(f"<!doctype html><h1>Wiki</h1>{tag}")) as site:
        await stage.api.patch("/tenant", embed_origins=[site])
        while True:
            yield Errand(journey=ask)
