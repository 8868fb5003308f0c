"""Tools that an admin defines without writing a server. Each is a connector with one tool."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, model_validator

from tarry.domain.base import Input, JsonObject

DATABASE_URL = "DATABASE_URL"
"""The name under which a PostgreSQL tool's address is kept among its connector's secrets."""

PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
# A whole argument, or the value of an option: anywhere else the program could read a value as code.
ARGUMENT = re.compile(r"(--?[\w-]+=)?\{([A-Za-z_]\w*)\}")
# Quoted text, comments and casts are matched too, so that a colon inside them is left alone.
SQL_PLACEHOLDER = re.compile(
    r"""\b[eE]'(?:[^'\\]|\\.)*+'|'[^']*+'|"[^"]*+"|--[^\n]*|/\*.*?(?:\*/|\Z)|(\$\w*\$).*?(?:\1|\Z)|::"""
    r"|:(?P<name>[A-Za-z_]\w*)",
    re.DOTALL,
)
_FIXED_ORIGIN = re.compile(r"https?://[^/?#{}@\s]+(?:[/?][^#]*)?")


class ToolParameter(Input):
    name: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}$")
    type: Literal["string", "integer", "number", "boolean"] = "string"
    description: str = Field("", max_length=1000)
    required: bool = True
    choices: list[str] = Field([], max_length=200)
    """For a string, the only values that it takes."""

    def json_schema_of_value(self) -> JsonObject:
        described = {"description": self.description} if self.description else {}
        return {"type": self.type, **described, **({"enum": self.choices} if self.choices else {})}


class RequestAction(Input):
    kind: Literal["request"] = "request"
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    url: str = Field(max_length=4000)
    """`{name}` in its path or query stands for a parameter."""
    body: JsonValue = None
    """JSON in which the string "{name}" stands for a parameter's typed value."""
    read_only: bool = False
    """A GET counts as a read anyway. Set it for a search that is sent as a POST."""

    @model_validator(mode="after")
    def _check(self) -> RequestAction:
        if not _FIXED_ORIGIN.fullmatch(self.url):
            raise ValueError(
                "The address must start with http:// or https:// and a fixed host, with no password"
            )
        if self.body is not None and self.method == "GET":
            raise ValueError("A GET request has no body")
        return self

    def placeholders(self) -> set[str]:
        in_body = (found[1] for text in _strings(self.body) if (found := PLACEHOLDER.fullmatch(text)))
        return {*PLACEHOLDER.findall(self.url), *in_body}


class QueryAction(Input):
    kind: Literal["query"] = "query"
    query: str = Field(min_length=1, max_length=20_000)
    """One statement, in which `:name` stands for a parameter."""
    sqlite_file: str | None = Field(None, pattern=r"^/", max_length=4000)
    """An absolute path. Without it the database is PostgreSQL."""
    max_rows: int = Field(1000, ge=1, le=100_000)

    def placeholders(self) -> set[str]:
        return {found["name"] for found in SQL_PLACEHOLDER.finditer(self.query) if found["name"]}


class ProgramAction(Input):
    kind: Literal["program"] = "program"
    argv: list[Annotated[str, Field(max_length=20_000)]] = Field(min_length=1, max_length=200)
    """The program, then its arguments. `{name}` or `--option={name}` stands for a parameter."""

    @model_validator(mode="after")
    def _check(self) -> ProgramAction:
        if not self.argv[0].strip() or PLACEHOLDER.search(self.argv[0]):
            raise ValueError("The first item must be the program, and cannot be a parameter")
        return self

    def placeholders(self) -> set[str]:
        return {found[2] for item in self.argv if (found := ARGUMENT.fullmatch(item))}


class CustomTool(Input):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    description: str = Field(min_length=1, max_length=4000)
    """What the model reads to decide when to use it."""
    parameters: list[ToolParameter] = Field([], max_length=50)
    action: Annotated[RequestAction | QueryAction | ProgramAction, Field(discriminator="kind")]
    seconds: float = Field(30, gt=0, le=86400)

    @model_validator(mode="after")
    def _check(self) -> CustomTool:
        names = [each.name for each in self.parameters]
        used = self.action.placeholders()
        if len(set(names)) < len(names):
            raise ValueError("Two parameters have the same name")
        if missing := sorted(used - set(names)):
            raise ValueError(f"'{missing[0]}' is used, but is not one of the parameters")
        for each in self.parameters:
            if each.choices and each.type != "string":
                raise ValueError(f"'{each.name}' has choices, so it must be a string")
            if isinstance(self.action, RequestAction):
                if not each.required and f"{{{each.name}}}" in self.action.url.partition("?")[0]:
                    raise ValueError(f"'{each.name}' is in the address's path, so it must be required")
            elif each.name not in used:
                how = (
                    ":{0}"
                    if self.action.kind == "query"
                    else "{{{0}}} or --option={{{0}}}, as a whole argument"
                )
                raise ValueError(
                    f"The parameter '{each.name}' is not used. Write it as {how.format(each.name)}"
                )
        return self

    @property
    def read_only(self) -> bool:
        if isinstance(self.action, RequestAction):
            return self.action.read_only or self.action.method == "GET"
        return isinstance(self.action, QueryAction)

    @property
    def needs_operator(self) -> bool:
        """It reaches the files of the machine that Tarry runs on."""
        return isinstance(self.action, ProgramAction) or bool(getattr(self.action, "sqlite_file", None))

    def input_schema(self) -> JsonObject:
        return {
            "type": "object",
            "properties": {each.name: each.json_schema_of_value() for each in self.parameters},
            "required": [each.name for each in self.parameters if each.required],
            "additionalProperties": False,
        }


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
