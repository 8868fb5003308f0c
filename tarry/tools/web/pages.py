"""Reads one public page."""

import asyncio
from dataclasses import dataclass

import anyio
import anyio.to_process

from tarry.config import Settings
from tarry.domain.errors import TarryError
from tarry.tools.documents import jobs
from tarry.tools.http import Download, download
from tarry.tools.web.extraction import Content, extract

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Tarry)",
    "Accept": "text/html, application/xhtml+xml, text/*;q=0.9, */*;q=0.5",
}
_HTML = ("text/html", "application/xhtml+xml", "")


class Unreadable(TarryError):
    status, code = 422, "unreadable"


@dataclass(frozen=True, slots=True)
class WebPage:
    url: str
    """Where the redirects ended."""
    content: Content


@dataclass(frozen=True, slots=True)
class Reader:
    settings: Settings

    async def read(self, url: str) -> WebPage:
        """Raises a TarryError that says why the page could not be read."""
        answer = await download(
            url,
            headers=_HEADERS,
            allow_private=self.settings.web_private_origins,
            max_bytes=self.settings.max_page_bytes,
            seconds=self.settings.web_seconds,
        )
        if not 200 <= answer.status < 300:
            raise Unreadable(f"The site answered with status {answer.status}.")
        try:
            return WebPage(answer.url, await self._content(answer))
        except LookupError, ValueError:
            raise Unreadable(f"The page's character set, {answer.charset}, is unknown.") from None

    async def _content(self, answer: Download) -> Content:
        if answer.data.startswith(b"%PDF-"):
            return await self._pdf(answer.data)
        if answer.media_type in _HTML:
            # With no charset in the header, the parser takes it from the page.
            html = answer.data.decode(answer.charset, "replace") if answer.charset else answer.data
            return await self._extract(html, answer.url)
        if answer.media_type.startswith("text/") or answer.media_type.endswith(("json", "xml")):
            return Content(answer.data.decode(answer.charset or "utf-8", "replace"))
        raise Unreadable(f"This is a file of type {answer.media_type}, not a page.")

    async def _pdf(self, data: bytes) -> Content:
        async with jobs.scratch_file() as file:
            await asyncio.to_thread(file.write_bytes, data)
            await jobs.run(self.settings, "reading.read", file, name="page.pdf")
            return Content(await asyncio.to_thread(file.with_name("text").read_text, "utf-8"))

    async def _extract(self, html: str | bytes, url: str) -> Content:
        """In a process: a thread would hold the interpreter's lock, and could not be ended."""
        seconds = self.settings.web_seconds
        try:
            with anyio.fail_after(seconds):
                return await anyio.to_process.run_sync(extract, html, url, cancellable=True)
        except TimeoutError:
            raise Unreadable(f"The page took more than {seconds:g} seconds to turn into text.") from None
        except Exception:  # a parser meets damaged HTML in any way, and one page must spoil no other
            raise Unreadable("The page's HTML could not be turned into text.") from None
