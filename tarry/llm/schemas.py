"""Tool schemas, reduced to what every provider accepts. Arguments are still checked against the original."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import orjson

from tarry.domain.base import JsonObject
from tarry.domain.models import ModelSpec
from tarry.domain.prompts import OfferedTool, Sink
from tarry.llm.chat_request import encode

MAX_NODES = 5000
# Servers that compile a schema into a grammar unroll these bounds.
MAX_REPEATS = 1000
_REPEATS = ("minLength", "maxLength", "minItems", "maxItems")
_KEPT = ("type", "description", "enum", "default", "minimum", "maximum", "format")
# Anthropic refuses the whole request for one parameter with any other name, also behind a gateway.
_CLAUDE_PARAMETER = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


def portable_tools(tools: Sequence[OfferedTool], spec: ModelSpec, sink: Sink) -> list[OfferedTool]:
    """The tools with simplified schemas. One that cannot be simplified is left out, with a warning."""
    usable, is_claude = [], spec.provider == "anthropic" or "claude" in spec.name
    for tool in tools:
        try:
            schema = _portable(encode(tool.schema))
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            problem = "its input schema is invalid or too large for a model"
        else:
            if not is_claude or all(map(_CLAUDE_PARAMETER.fullmatch, schema["properties"])):
                usable.append(OfferedTool(tool.name, tool.description, schema))
                continue
            problem = f"{spec.label} takes parameter names of up to 64 letters, digits, '_', '.' and '-'"
        sink.notice(f"schema:{tool.name}", f"The tool {tool.name} was left out: {problem}.", warning=True)
    return usable


@lru_cache(maxsize=2048)
def _portable(source: bytes) -> JsonObject:
    root = orjson.loads(source)
    schema = _Simplifier(root).simplify(root, ("#",))
    schema = _without_alternatives(schema)
    if schema.setdefault("type", "object") != "object":
        raise ValueError("arguments must be an object")
    schema.setdefault("properties", {})
    return schema


def _without_alternatives(schema: JsonObject) -> JsonObject:
    """One object that offers every alternative's properties, and requires those that all require."""
    alternatives = [_without_alternatives(each) for each in schema.pop("anyOf", [])]
    if not alternatives:
        return schema
    forms: dict[str, dict[bytes, JsonObject]] = {}
    for alternative in alternatives:
        for name, form in alternative.get("properties", {}).items():
            forms.setdefault(name, {})[orjson.dumps(form)] = form
    properties = {
        name: {"anyOf": list(each.values())} if len(each) > 1 else next(iter(each.values()))
        for name, each in forms.items()
    }
    required = set.intersection(*(set(each.get("required", [])) for each in alternatives))
    return _merged({"properties": properties, "required": sorted(required)}, schema)


def _merged(first: JsonObject, second: JsonObject) -> JsonObject:
    both = first | second
    if "properties" in both:
        both["properties"] = first.get("properties", {}) | second.get("properties", {})
    if "required" in both:
        both["required"] = list(dict.fromkeys([*first.get("required", []), *second.get("required", [])]))
    return both


class _Simplifier:
    def __init__(self, root: JsonObject) -> None:
        self._root = root
        self._nodes = 0

    def simplify(self, schema: Any, within: tuple[str, ...]) -> JsonObject:
        """`within` holds the references being expanded, so that recursion can be cut."""
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise ValueError("too large")
        if isinstance(schema, bool):
            return {}
        simple = self._constraints(schema) | self._children(schema, within)
        for part in schema.get("allOf", []):
            simple = _merged(self.simplify(part, within), simple)
        if reference := schema.get("$ref"):
            target = self._resolve(reference)
            if reference in within:
                return {"type": target.get("type", "object"), "description": "Nests the enclosing structure."}
            simple = _merged(self.simplify(target, (*within, reference)), simple)
        kind = simple.get("type")
        if kind == "array" or (isinstance(kind, list) and "array" in kind):
            simple.setdefault("items", {})
        return simple

    def _constraints(self, schema: JsonObject) -> JsonObject:
        kept = {key: schema[key] for key in _KEPT if key in schema}
        kept |= {key: schema[key] for key in _REPEATS if key in schema and schema[key] <= MAX_REPEATS}
        if "const" in schema:
            kept["enum"] = [schema["const"]]
            if isinstance(schema["const"], str):
                kept["type"] = "string"
        if isinstance(schema.get("required"), list):
            kept["required"] = schema["required"]
        if "pattern" in schema:
            # Servers disagree on which patterns are legal, and every model reads a description.
            kept["description"] = (
                f"{schema.get('description', '')} Must match /{schema['pattern']}/.".lstrip()
            )
        return kept

    def _children(self, schema: JsonObject, within: tuple[str, ...]) -> JsonObject:
        children: JsonObject = {}
        if "properties" in schema:
            properties = schema["properties"].items()
            children["properties"] = {name: self.simplify(each, within) for name, each in properties}
        if alternatives := schema.get("anyOf") or schema.get("oneOf"):
            children["anyOf"] = [self.simplify(each, within) for each in alternatives]
        items = schema.get("prefixItems") or schema.get("items")
        if items:
            children["items"] = self.simplify({"anyOf": items} if isinstance(items, list) else items, within)
        if isinstance(values := schema.get("additionalProperties"), dict):
            children["additionalProperties"] = self.simplify(values, within)
        return children

    def _resolve(self, reference: str) -> Any:
        anchor, *path = reference.split("/")
        if anchor != "#":
            raise ValueError("only references into the schema itself are followed")
        target: Any = self._root
        for step in path:
            name = unquote(step).replace("~1", "/").replace("~0", "~")
            target = target[int(name) if isinstance(target, list) else name]
        return target
