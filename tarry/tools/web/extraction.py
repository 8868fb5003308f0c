"""Turns a page's HTML into text. It runs in a worker process, and so imports little."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_ORGANIZATIONS = ("Organization", "Corporation", "LocalBusiness", "OnlineBusiness", "OnlineStore", "NGO")


@dataclass(frozen=True, slots=True)
class Content:
    text: str
    title: str = ""
    date: str | None = None
    description: str | None = None
    organizations: list[dict[str, Any]] = field(default_factory=list)
    """The schema.org organizations that the page declares."""


def extract(html: str | bytes, url: str) -> Content:
    import trafilatura

    tree = trafilatura.load_html(html)
    if tree is None:
        return Content("")
    scripts = tree.xpath('//script[@type="application/ld+json"]/text()')
    # Without `extensive`, a date comes from the page's markup and not from a year in its footer.
    about = trafilatura.extract_metadata(tree, url, extensive=False)
    text = trafilatura.extract(
        tree, url, output_format="markdown", include_links=True, include_comments=False
    )
    organizations = [found for script in scripts for found in _organizations(script)]
    return Content(text or "", about.title or "", about.date, about.description, organizations)


def _organizations(script: str) -> Iterator[dict[str, Any]]:
    """Only those at the top: a nested one is an article's publisher or a product's brand."""
    try:
        data = json.loads(script)
    except ValueError, RecursionError:
        return
    nodes = data.get("@graph", data) if isinstance(data, dict) else data
    for node in nodes if isinstance(nodes, list) else [nodes]:
        if isinstance(node, dict) and any(kind in str(node.get("@type")) for kind in _ORGANIZATIONS):
            yield node
