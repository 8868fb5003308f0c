"""Seeded fuzzing of Tarry's own parsers: any text gives a value or a refusal, in time that fits its size."""

import json
import time
from contextlib import suppress

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tarry.activities.steps.streaming import Collected
from tarry.api.files import download_headers
from tarry.domain import charts, flow_expressions, flow_inputs, flow_reading, mentions, reports
from tarry.domain.artifacts import file_name
from tarry.domain.custom_tools import SQL_PLACEHOLDER
from tarry.domain.errors import TarryError
from tarry.domain.interrupts import QuestionAnswer
from tarry.domain.models import ModelSpec
from tarry.domain.prompts import OfferedTool
from tarry.domain.schedules import Schedule
from tarry.domain.text import clean, parse_json
from tarry.llm.chat_stream import ChatStream
from tarry.llm.failures import refusal, scrubbed
from tarry.llm.schemas import portable_tools
from tarry.tools.documents import Refusal, bundles, formats, grids, tables
from tarry.tools.elicitation import Form
from tarry.tools.scrubbing import mend_surrogates
from tarry.tools.web import company_facts

TARGETS = [mentions.Target(kind="agent", id=name, name=name) for name in ("a", "a b", "Ops (EU)")]
MODEL = ModelSpec(id="m", label="m", provider="compatible", name="m")


def table(text):
    found = tables.table_of(grids.of_text(formats.decode(f"\ufeff{text}".encode()).text))
    return found and (list(found.as_text()), found.notes())


PARSERS = {
    "json": (lambda text: parse_json(text, 64), '[|]|{|}|"a":|,|"|\\ud83d|\\u0000|1|e9|-|.|null|NaN| '),
    "mentions": (
        lambda text: mentions.mentioned(text, TARGETS),
        "@|a| |b|`|``|```|~~~|\n|\r|>|\\|.|Ops (EU)|-",
    ),
    "condition": (
        lambda text: flow_expressions.holds(text, lambda reference: reference.name),
        "(|)|not | and | or |==|<| contains |inputs.a|steps.b.output|.|'|\"|1|-|true|{{|}}| ",
    ),
    "template": (
        lambda text: flow_expressions.fill(text, str, 10**9),
        "{{|}}|{|\\|message|inputs.a| |number",
    ),
    "pairs": (flow_inputs.pairs_in, 'a|=|"|\'|\\| |,|\\ud83d|\n| a="'),
    "workflow": (
        lambda text: flow_reading.read(text, 10**6, 100),
        "name: a\n|steps:\n|  - id: a\n|    wait: 1\n|    needs: |[|]|{|}|? |: |&a |*a|!!binary |"
        "<<: |---\n|\t|\n",
    ),
    "report": (
        lambda text: reports.parse(text, []),
        "# |## |Summary|Findings|Next steps|\n|[|E1|, |]|*| |```|!|:",
    ),
    "skill": (
        lambda text: bundles.parse_skill(f"---\n{text}\n---\nDo it.", "SKILL.md"),
        "name: a\n|description: b\n|---\n|]|{|? |: |&a |*a|'|\n| ",
    ),
    "query": (SQL_PLACEHOLDER.findall, "'|\"|e'|\\|$a$|$|:a|::|--|/*|*/|\n| "),
    "rows": (charts.looks_like_rows, '[|{|"a":|,|;|\t|\n|1|-| |```'),
    "company": (company_facts.from_text, "Founded|in |1999| employees|1,|-|+|Headquarters|: |\n| "),
    "refusal": (
        lambda text: scrubbed(refusal(MODEL, 429, text.encode(), retry_after=text), "key"),
        '{"error":|{"message":|"|[|]|}|1|9999999999|nan|Mon, 1 Jan |00:00|://|@|content| ',
    ),
    "table": (table, ',|;|\t|\n|\r|"|a|1|.|-|%|$|(|)|/|2024|Total| |sep=|[|]|{"a":|}|```'),
}
"""Each with the pieces that its texts are made of."""


def parse(name, text):
    with suppress(TarryError, Refusal, *([ValueError] if name == "json" else [])):
        return PARSERS[name][0](text)


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=200)
@given(data=st.data())
def test_any_text_gives_a_value_or_a_refusal(name, data):
    pieces = st.sampled_from(PARSERS[name][1].split("|")) | st.text(max_size=2).map(clean)
    text = "".join(data.draw(st.lists(pieces, max_size=40)))
    if name == "skill":  # the process that reads it turns YAML's own error for the others into a refusal
        text = "".join(each for each in text if each.isprintable() or each == "\n")
    parse(name, text)


@pytest.mark.parametrize("name", [name for name in PARSERS if name not in ("skill", "table")])
def test_a_long_repetition_takes_no_quadratic_time(name):
    """Skills and tables are left out: they are read in a process with a time limit of its own."""
    pieces = PARSERS[name][1].split("|")
    for piece in pieces:
        text = f"{pieces[0]}x{piece * (60_000 // len(piece))}x"
        began = time.process_time()
        parse(name, text)
        assert time.process_time() - began < 2, repr(piece)


@given(
    st.lists(
        st.sampled_from(["*", "*/0", "*/7", "0", "30", "31", "2", "5-1", "L", "1#2", "MON", ",", "²"]),
        min_size=5,
        max_size=5,
    )
)
def test_any_cron_expression_is_refused_or_has_upcoming_times(fields):
    with suppress(ValidationError):
        assert Schedule(cron=" ".join(fields), time_zone="Europe/Berlin").upcoming(2)


KEYWORDS = [
    "type",
    "properties",
    "items",
    "$ref",
    "$defs",
    "anyOf",
    "oneOf",
    "allOf",
    "required",
    "enum",
    "const",
    "a",
]
SCHEMAS = st.recursive(
    st.sampled_from(["object", "array", "string", "#", "#/$defs/a", "a", None, True, 1]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=4),
)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(KEYWORDS), SCHEMAS, max_size=4))
def test_any_tool_schema_is_left_out_or_becomes_an_object_without_references(schema):
    for tool in portable_tools([OfferedTool("t", "", schema)], MODEL, Collected()):
        assert tool.schema["type"] == "object" and "$ref" not in tool.schema


@given(st.lists(st.text().map(clean), max_size=5), st.sampled_from(["\n", "\r", "\r\n"]), st.data())
def test_a_models_stream_reads_the_same_wherever_it_is_cut(words, end, data):
    chunks = [json.dumps({"choices": [{"delta": {"content": word}}]}, ensure_ascii=False) for word in words]
    rest = "".join(f": ping{end}data: {chunk}{end}{end}" for chunk in [*chunks, "[DONE]"]).encode()
    stream = ChatStream(MODEL, sink := Collected())
    while rest:
        cut = data.draw(st.integers(1, 40))
        stream.feed(rest[:cut])
        rest = rest[cut:]
    stream.reply()
    assert sink.whole_text == "".join(words)


@given(st.text(st.characters() | st.sampled_from('/\\.";\r\n\x00\ud83d')))
def test_any_file_name_becomes_one_plain_header_line(name):
    header = download_headers(file_name(name))["Content-Disposition"]
    assert header.isascii() and header.isprintable() and header.count('"') == 2


@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "\\", "ud83d", "a", "😀"])).map("".join))
def test_half_an_emoji_is_mended_in_a_servers_json_as_it_is_in_text(text):
    assert json.loads(mend_surrogates(json.dumps(text).encode())) == clean(text)


FIELDS = st.dictionaries(
    st.sampled_from(["type", "format", "enum", "items", "oneOf", "default", "minimum", "maxLength"]),
    st.sampled_from(["string", "integer", "array", "email", "date", 1, None, ["a"], [{"const": 1}], {}]),
)


@settings(max_examples=200)
@given(FIELDS, st.sampled_from(["1", "a", "a, b"]))
def test_a_servers_form_that_can_be_asked_takes_or_refuses_any_answer(field, text):
    form = Form(message="", fields={"a": field}, order=["a"])
    try:
        form.questions()
    except TypeError, AttributeError:  # its call ends as one whose reply could not be read
        reject()
    with suppress(ValueError):
        assert form.response([QuestionAnswer(text=text)])["action"] == "accept"
