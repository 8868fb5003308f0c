"""Turns an MCP server's request for input into questions, and a person's answers into typed values."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import mcp_types as mcp
from jsonschema import Draft202012Validator, FormatChecker
from pydantic import AnyUrl, AwareDatetime, Field, FiniteFloat, TypeAdapter, ValidationError

from tarry.domain.base import JsonObject, Model
from tarry.domain.interrupts import Question, QuestionAnswer
from tarry.domain.text import shorten
from tarry.domain.tool_results import InputRequest, ToolOutput

_MAX_OPTIONS = 50
_MAX_URL_IN_QUESTION = 1900
# A server's `pattern` is left for the server to check: a regular expression can take for ever.
_CHECKED = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_TYPES: dict[str, tuple[Any, str]] = {
    "integer": (int, "a whole number"),
    "number": (FiniteFloat, "a number"),
    "boolean": (bool, "yes or no"),
}
_FORMATS: dict[str, tuple[Any, str]] = {
    "date": (date, "a date, as YYYY-MM-DD"),
    "date-time": (AwareDatetime, "a date and time, as YYYY-MM-DDThh:mm:ssZ"),
    "uri": (AnyUrl, "an address"),
}


class Form(Model):
    """One request for input: fields to fill in, an address to visit, or just something to agree to."""

    message: str
    fields: dict[str, JsonObject] = Field({}, max_length=100)
    order: list[str] = []
    """The fields' names, since a database may reorder an object's keys."""
    required: list[str] = []
    url: str | None = None

    @classmethod
    def of(cls, params: mcp.ElicitRequestParams) -> Form:
        if isinstance(params, mcp.ElicitRequestURLParams):
            return cls(message=params.message, url=params.url)
        fields = params.requested_schema.get("properties") or {}
        required = params.requested_schema.get("required") or []
        return cls(message=params.message, fields=fields, order=list(fields), required=required)

    @property
    def digest(self) -> str:
        """Equal for the same question asked again, so an answer is never given to another question."""
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()

    @property
    def long_url(self) -> str | None:
        """An address that fits no question, and so is shown above it."""
        return self.url if self.url and len(self.url) > _MAX_URL_IN_QUESTION else None

    def questions(self) -> list[Question]:
        if self.url:
            place = "the address above" if self.long_url else self.url
            return [Question(question=f"Have you finished at {place} ?", options=["Yes", "No"])]
        if not self.fields:
            return [Question(question="Go ahead?", options=["Yes", "No"])]
        return [field.question() for field in self._fields()]

    def response(self, answers: Sequence[QuestionAnswer]) -> JsonObject:
        """Raises ValueError, with a sentence for the person, for an answer that does not fit."""
        if not self.fields:
            said = answers[0].choices or [answers[0].text or ""]
            if said[0].strip().lower() != "yes":
                return {"action": "decline"}
            return {"action": "accept"} if self.url else {"action": "accept", "content": {}}
        if all(answer.skipped for answer in answers) and any(field.needed for field in self._fields()):
            return {"action": "decline"}
        values = {field.name: field.value(each) for field, each in zip(self._fields(), answers, strict=True)}
        return {"action": "accept", "content": {k: v for k, v in values.items() if v is not None}}

    def _fields(self) -> Iterator[_Field]:
        return (_Field(name, self.fields[name], name in self.required) for name in self.order)


class Dialogue(Model):
    """What a call has asked and been told. It is the state of an InputRequest."""

    open: list[tuple[str, Form]] = []
    """The forms that wait for the person, each with the server's key for it."""
    responses: dict[str, JsonObject] = {}
    """By form digest."""
    request_state: str | None = None
    live: bool = False
    """Asked by an older server from inside a running tool, which was then told "cancel"."""
    said: str = ""
    """What that tool returned."""

    def ask(self, notice: str = "") -> InputRequest:
        forms = [form for _, form in self.open]
        paragraphs = [notice, *(text for form in forms for text in (form.message, form.long_url))]
        return InputRequest(
            message="\n\n".join(filter(None, paragraphs)),
            questions=[question for form in forms for question in form.questions()],
            state=self.model_dump(mode="json"),
            may_have_acted=self.live,
        )

    def take(self, answers: Sequence[QuestionAnswer] | None) -> None:
        """Record the answers to the open forms. Raises ValueError for one that does not fit."""
        rest = list(answers or ())
        taken = {}
        for _, form in self.open:
            count = len(form.order) or 1
            taken[form.digest] = form.response(rest[:count]) if answers else {"action": "decline"}
            del rest[:count]
        self.responses |= taken

    def response_to(self, form: Form) -> mcp.ElicitResult | None:
        response = self.responses.get(form.digest)
        return mcp.ElicitResult.model_validate(response) if response else None

    @property
    def declined(self) -> bool:
        return any(self.responses[form.digest]["action"] != "accept" for _, form in self.open)

    def not_repeated(self) -> ToolOutput:
        """The result of a call that cannot safely be started again with its answers."""
        advice = (
            "The person declined to answer."
            if self.declined
            else "The person has now answered. If running the tool again repeats nothing harmful, "
            "call it again with the same arguments, and it will be given those answers."
        )
        return ToolOutput(
            "The tool stopped midway to ask the person something, and was told to cancel because it cannot "
            f"be kept waiting. It returned: {self.said}\n\n{advice}"
        )


@dataclass(frozen=True)
class _Field:
    name: str
    schema: JsonObject
    required: bool

    @property
    def title(self) -> str:
        return shorten(str(self.schema.get("title") or self.name), 200)

    @property
    def needed(self) -> bool:
        return self.required and "default" not in self.schema

    @property
    def multiple(self) -> bool:
        return self.schema.get("type") == "array"

    @property
    def options(self) -> dict[str, Any]:
        """Values by label."""
        if self.schema.get("type") == "boolean":
            return {"Yes": True, "No": False}
        source = self.schema.get("items", {}) if self.multiple else self.schema
        if titled := source.get("oneOf") or source.get("anyOf"):
            pairs = [(each.get("title"), each["const"]) for each in titled if "const" in each]
        else:
            values = source.get("enum", [])
            pairs = list(zip(source.get("enumNames") or values, values, strict=False))
        labels = [shorten(str(title or value), 400) or "(empty)" for title, value in pairs]
        if len(set(labels)) < len(labels):
            labels = [f"{number}. {label}" for number, label in enumerate(labels, 1)]
        return dict(zip(labels, (value for _, value in pairs), strict=True))

    def question(self) -> Question:
        options = self.options
        text = ": ".join(filter(None, [self.title, shorten(str(self.schema.get("description", "")), 1400)]))
        if "default" in self.schema:
            default = self.schema["default"]
            labels = [k for k, v in options.items() if v in (default if self.multiple else [default])]
            text += f" (skip for {shorten(', '.join(labels) or json.dumps(default), 200)})"
        elif not self.required:
            text += " (optional)"
        return Question(question=text or "?", options=list(options)[:_MAX_OPTIONS], multiple=self.multiple)

    def value(self, answer: QuestionAnswer) -> Any:
        if answer.skipped:
            if self.needed:
                raise ValueError(f"{self.title} needs an answer.")
            return self.schema.get("default")
        typed = (answer.text or "").strip()
        if self.multiple:
            words = [*answer.choices, *filter(None, map(str.strip, typed.split(",")))]
            value = list(dict.fromkeys(map(self._read, words)))
        else:
            value = self._read(answer.choices[0] if answer.choices else typed)
        rules = {key: self.schema[key] for key in _CHECKED if isinstance(self.schema.get(key), int | float)}
        rules["format"] = str(self.schema.get("format"))
        validator = Draft202012Validator(rules, format_checker=FormatChecker(["email"]))
        if error := next(validator.iter_errors(value), None):
            raise ValueError(f"{self.title}: {error.message}.")
        return value

    def _read(self, word: str) -> Any:
        options = self.options
        if word in options:
            return options[word]
        kind = _TYPES.get(str(self.schema.get("type"))) or _FORMATS.get(str(self.schema.get("format")))
        if kind is None:
            if options and word not in options.values():
                raise ValueError(f"{self.title} must be one of the options.")
            return word
        adapter = TypeAdapter[Any](kind[0])
        try:
            return adapter.dump_python(adapter.validate_python(word), mode="json")
        except ValidationError:
            raise ValueError(f"{self.title} must be {kind[1]}.") from None
