"""Searching and reading the web: what can be asked, the tenant's search service, and the quotas."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from tarry.domain.artifacts import Source
from tarry.domain.base import Input, Model

WebUse = Literal["search", "pages", "enrich"]
"""What is counted. Each is also a node of the permission tree, under `web`."""
ServiceKind = Literal["ddgs", "exa", "searxng", "off"]

LINKEDIN = "linkedin.com"
_DOMAIN = re.compile(r"(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{1,62}")


def domain_of(text: str) -> str:
    """The bare domain of a domain, a web address or an e-mail address."""
    host = text.strip().lower().split("://")[-1].split("/")[0].rpartition("@")[2]
    try:
        domain = host.removeprefix("*.").removeprefix("www.").rstrip(".").encode("idna").decode()
    except UnicodeError:
        domain = ""
    if not _DOMAIN.fullmatch(domain):
        raise ValueError("give a domain such as example.com")
    return domain


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")


Domain = Annotated[str, Field(max_length=320), AfterValidator(domain_of)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]


class SearchQuery(Input):
    query: Words
    published_after: date | None = Field(None, description="YYYY-MM-DD, inclusive")
    published_before: date | None = Field(None, description="YYYY-MM-DD, inclusive")
    preferred_sites: list[Domain] = Field(
        [], max_length=10, description="Domains to look on; the whole web is searched if they have nothing"
    )
    excluded_sites: list[Domain] = Field([], max_length=10)
    category: Literal["company", "people"] | None = Field(
        None, description="Takes no dates or excluded sites; people takes only linkedin.com as a site"
    )
    count: int = Field(6, ge=1, le=10)

    @model_validator(mode="after")
    def _check(self) -> SearchQuery:
        if self.category and (self.published_after or self.published_before or self.excluded_sites):
            raise ValueError(f"the {self.category} category takes no dates and no excluded sites")
        if self.category == "people" and not all(is_within(site, LINKEDIN) for site in self.preferred_sites):
            raise ValueError(f"the people category takes only {LINKEDIN} as a site")
        if (self.published_after or date.min) > (self.published_before or date.max):
            raise ValueError("published_after is later than published_before")
        return self


class CompanyQuery(Input):
    email_domain: Domain | None = Field(None, description="What follows the @ in a business e-mail address")
    name: Words | None = Field(None, description="The company's name, never a person's")
    city: Words | None = None

    @model_validator(mode="after")
    def _check(self) -> CompanyQuery:
        if not self.email_domain and not (self.name and self.city):
            raise ValueError("give email_domain, or both name and city")
        return self


class CompanyFacts(Model):
    """What one source states about a company."""

    name: str | None = None
    website: str | None = None
    industry: str | None = None
    description: str | None = None
    location: str | None = None
    founding_year: str | None = None
    headcount: str | None = None


class Hit(Source):
    """A search result."""

    excerpt: str = ""
    company: CompanyFacts | None = None


class SearchService(Model):
    kind: ServiceKind = "ddgs"
    url: str | None = None
    """SearXNG's address, or one that replaces Exa's."""
    has_key: bool = False
    allow_private: bool = False


class SearchServiceChange(Input):
    kind: ServiceKind
    url: str | None = Field(None, max_length=2000)
    api_key: str | None = Field(None, pattern=r"^[!-~]+$", max_length=500)
    """Left out, the stored key is kept for as long as the kind and the address are."""


class Quota(Model):
    use: WebUse
    used: int
    per_month: int
    per_turn: int


class WebSettings(Model):
    service: SearchService
    quotas: list[Quota]
    """Shared by the tenants of an organization."""
    resets_at: datetime


def month_of(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m}"


def next_month(moment: datetime) -> datetime:
    utc = moment.astimezone(UTC)
    return datetime(utc.year + utc.month // 12, utc.month % 12 + 1, 1, tzinfo=UTC)
