"""Reads a column as numbers, dates or text. What could mean two things is left as typed, with the reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse, islice
from operator import indexOf
from typing import Literal

from tarry.tools.documents import spellings
from tarry.tools.documents.spellings import COMMA, DAY_FIRST, MONTH_FIRST, POINT, Readings

BETWEEN = "\0"
"""Joins the cells of a batch. No cell holds it."""

_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_SAMPLE = 500
_FIX = {
    "number": "Write the numbers with a decimal point and no thousands separators, or say which is meant.",
    "date": "Write the dates as YYYY-MM-DD, or say whether the day or the month comes first.",
}


@dataclass
class Column:
    name: str
    batches: list[str]
    """Runs of cells, each joined into one text, which takes a tenth of the memory and is changed at once."""
    row_numbers: Sequence[int]
    kind: Literal["number", "date", "text"] = "text"
    spelled: dict[str, list[str]] = field(default_factory=dict)
    """The batches under each convention that fits every cell of the column's kind."""
    proofs: dict[str, str] = field(default_factory=dict)
    """By convention, the first cell that fits no other."""
    twofold: tuple[str, Readings] | None = None
    """The first cell that can mean two things."""
    unit: str = ""
    strays: list[str] = field(default_factory=list)
    """Cells that are not of the column's kind."""
    doubt: str | None = None

    @property
    def cells(self) -> Iterator[str]:
        return chain.from_iterable(batch.split(BETWEEN) for batch in self.batches)

    def place(self, cell: str) -> str:
        return f'row {self.row_numbers[indexOf(self.cells, cell)]} has "{cell[:60]}"'

    def notes(self) -> list[str]:
        if self.doubt:
            return [self.doubt]
        notes = [f'The numbers in column "{self.name}" are in {self.unit}.'] if self.unit else []
        if self.strays:
            more = f" (and {len(self.strays) - 1} more values)" if len(self.strays) > 1 else ""
            notes.append(f'Column "{self.name}" holds {self.kind}s, but {self.place(self.strays[0])}{more}.')
        return notes


def examine(column: Column) -> None:
    """Find its kind: that of most of its first different cells."""
    sample = _sample(column.batches)
    if sum(bool(spellings.number(cell)[0]) for cell in sample) * 2 > len(sample):
        _read_as(column, "number", (POINT, COMMA))
    elif sum(bool(spellings.moment(cell)) for cell in sample) * 2 > len(sample):
        _read_as(column, "date", (DAY_FIRST, MONTH_FIRST))
    elif {cell.lower() for cell in sample} <= {"true", "false"}:
        column.batches = [batch.lower() for batch in column.batches]
    column.batches = [spellings.as_typed(batch) for batch in column.batches]


def _sample(batches: list[str]) -> list[str]:
    seen: set[str] = set()
    sample: list[str] = []
    for batch in batches:
        if not seen.issuperset(cells := batch.split(BETWEEN)):
            new = filterfalse(seen.__contains__, dict.fromkeys(cells))
            sample += islice((cell for cell in new if cell.lower() not in _MISSING), _SAMPLE - len(sample))
            seen.update(cells)
        if len(sample) == _SAMPLE:
            break
    return sample


def _read_as(column: Column, kind: Literal["number", "date"], conventions: tuple[str, str]) -> None:
    """It stays text if it holds codes, such as 00123, or several units."""
    spelled: dict[str, list[str]] = {convention: [] for convention in conventions}
    strays: dict[str, None] = {}
    tidy_shapes = {""}
    for batch in column.batches:
        own: dict[str, Readings] = {}
        for cell in _telling_numbers(batch, tidy_shapes) if kind == "number" else _telling_dates(batch):
            readings, unit = spellings.number(cell) if kind == "number" else (spellings.moment(cell), "")
            if readings:
                if unit and column.unit not in ("", unit):
                    column.unit = ""
                    return
                column.unit = unit or column.unit
                _learn(column, cell, readings)
            elif cell.lower() in _MISSING:
                readings = dict.fromkeys(conventions, "")
            elif len(cell) > 1 and cell[0] == "0" and cell.isdigit():
                column.unit = ""
                return
            else:
                readings = dict.fromkeys(conventions, stray := spellings.as_typed(cell))
                strays[stray] = None
            own[cell] = readings
        spelled = {each: done for each, done in spelled.items() if column.proofs.keys() <= {each}}
        for convention, done in spelled.items():
            done.append(_respelled(batch, convention, own))
    column.kind, column.spelled, column.strays = kind, spelled, list(strays)


def _telling_numbers(batch: str, tidy_shapes: set[str]) -> Iterator[str]:
    """The cells that need a reading of their own, and the first of each shape that does not."""
    shapes = spellings.shapes_of(batch).split(BETWEEN)
    if tidy_shapes.issuperset(shapes):
        return
    for cell, shape in dict(zip(batch.split(BETWEEN), shapes, strict=True)).items():
        if shape not in tidy_shapes:
            yield cell
            if spellings.is_tidy_number(shape):
                tidy_shapes.add(shape)


def _telling_dates(batch: str) -> Iterator[str]:
    return filterfalse(spellings.TIDY_MOMENT.fullmatch, filter(None, dict.fromkeys(batch.split(BETWEEN))))


def _learn(column: Column, cell: str, readings: Readings) -> None:
    if len(readings) == 1:
        column.proofs.setdefault(next(iter(readings)), cell)
    elif not column.twofold and len(set(readings.values())) > 1:
        column.twofold = cell, readings


def _respelled(batch: str, convention: str, own: dict[str, Readings]) -> str:
    tidy = spellings.tidied(batch, convention)
    if not own:
        return tidy
    plain = {cell: readings[convention] for cell, readings in own.items()}
    return BETWEEN.join(map(plain.get, batch.split(BETWEEN), tidy.split(BETWEEN), strict=False))


def respell(column: Column, shown: set[str], given: set[str], expects_point: bool) -> None:
    """`shown` are the conventions that the table's other columns prove, and `given` those a person named."""
    if column.kind == "text":
        return
    if not column.spelled:
        first, second = column.proofs.values()
        column.doubt = (
            f'Column "{column.name}" mixes two ways of writing {column.kind}s: {column.place(first)} and '
            f"{column.place(second)}. Write them all in one way."
        )
        return
    choices = column.spelled.keys() & given or set(column.spelled)
    if len(choices) > 1 and column.twofold:
        cell, readings = column.twofold
        if column.kind == "number" and expects_point and "." in cell:
            choices = choices if COMMA in shown else {POINT}
        else:
            choices = choices & shown or choices
        if len(choices) > 1:
            meanings = " or ".join(readings.values())
            column.doubt = (
                f'Column "{column.name}" is ambiguous: {column.place(cell)}, which could be {meanings}. '
                + _FIX[column.kind]
            )
            return
    column.batches, column.spelled = column.spelled[min(choices)], {}
    if not column.strays:
        _drop_if_needless(column, ".0" if column.kind == "number" else "T00:00:00")


def _drop_if_needless(column: Column, ending: str) -> None:
    """Only if no cell has another fraction, or another time of day."""
    ended = ending + BETWEEN
    if all(batch.count(ending[0]) == (batch + BETWEEN).count(ended) for batch in column.batches):
        column.batches = [batch.replace(ended, BETWEEN).removesuffix(ending) for batch in column.batches]
