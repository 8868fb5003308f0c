"""The web page in real Chromium, freshly loaded before each run. Build it first."""

from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

from benchmarks.interfaces.http import Http
from benchmarks.scenes.stage import ANSWER, Ask, Screen
from tests.support.page import installed_chromium, issue_credential
from tests.support.screens import composer

CLOCK = Path(__file__).with_suffix(".js").read_text()


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=installed_chromium())


async def signed_in(browser, api, init_script):
    context = await browser.new_context(base_url=api.server.url, reduced_motion="reduce")
    session = await issue_credential(api, "session")
    await context.add_cookies([{"name": "tarry_session", "value": session, "url": api.server.url}])
    await context.add_init_script(init_script)
    return await context.new_page()


class Page(Http):
    name, page = "page", None

    @classmethod
    def offers(cls, case):
        return isinstance(case, Ask) or case.screen or case.journey

    async def time_ask(self, ask):
        async def send(page):
            await page.wait_for_selector("[aria-label=Options]")
            await composer(page).fill(f"{ask.message} ")  # the space closes a mention's palette
            await composer(page).press("Enter")

        buttons = ask.answer.buttons if ask.cards else ()
        return await self.time_screen(
            Screen(f"/c/{self.chat}", ANSWER, ask.expect, act=send, buttons=buttons)
        )

    async def time_errand(self, errand):
        if errand.screen:
            return await self.time_screen(errand.screen)
        self.page = self.page or await signed_in(self.stage.browser, self.api, "")
        return await errand.journey(self.page)

    async def time_screen(self, screen):
        person = self.stage.operator if screen.as_operator else self.api
        page = self.page = self.page or await signed_in(self.stage.browser, person, CLOCK)
        await page.goto("/")
        await page.wait_for_selector("textarea")
        names = ("path", "selector", "text", "count", "buttons")
        wanted = {name: getattr(screen, name) for name in names}
        await page.evaluate("([screen, acts]) => watch(screen, acts)", [wanted, bool(screen.act)])
        if screen.act:
            await screen.act(page)
        return await page.evaluate("timed") / 1000

    async def aclose(self):
        if self.page:
            await self.page.context.close()
