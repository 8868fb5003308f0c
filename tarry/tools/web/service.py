"""What the search services have in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel, ValidationError

from tarry.domain.base import now
from tarry.domain.errors import TarryError
from tarry.domain.web import LINKEDIN, SearchQuery, SearchService
from tarry.tools.scrubbing import mend_surrogates

MAX_REPLY_BYTES = 5 * 1024 * 1024


class SearchFailed(TarryError):
    status, code = 502, "search_failed"


class Inconclusive(SearchFailed):
    """Nothing was found, and at least one of the engines behind the service failed."""


@dataclass(frozen=True, slots=True)
class Access:
    """All that it takes to reach a tenant's search service."""

    service: SearchService
    key: str | None
    seconds: float


def parse_reply[Reply: BaseModel](
    name: str, status: int, data: bytes, shape: type[Reply], reasons: Mapping[int, str]
) -> Reply:
    """An error's own text is left out, since it can repeat the key."""
    if status != 200:
        raise SearchFailed(f"{name} answered with status {status}. {reasons.get(status, '')}".strip())
    try:
        return shape.model_validate_json(mend_surrogates(data))
    except ValidationError:
        raise SearchFailed(
            f"{name}'s reply is not in its format. An admin should check its address."
        ) from None


def keywords(query: SearchQuery) -> str:
    """The query for a keyword engine, which takes its filters as operators."""
    sites = query.preferred_sites or ([LINKEDIN] if query.category == "people" else [])
    wanted = " OR ".join(f"site:{site}" for site in sites)
    return " ".join(
        [
            query.query,
            *(["company"] if query.category == "company" else []),
            *([f"({wanted})" if len(sites) > 1 else wanted] if sites else []),
            *(f"-site:{site}" for site in query.excluded_sites),
        ]
    )


def window(since: date | None, windows: Mapping[str, int]) -> str | None:
    """The shortest of an engine's "past so many days" that reaches back to `since`."""
    if since is None:
        return None
    return next((name for name, days in windows.items() if (now().date() - since).days < days), None)


def day_of(timestamp: str | None) -> str | None:
    try:
        return date.fromisoformat((timestamp or "")[:10]).isoformat()
    except ValueError:
        return None
