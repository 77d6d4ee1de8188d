"""A column's type, its values in that type, and what must be said about them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from ...document.tables import MISSING
from ..datasets import SEPARATOR, Column, ColumnType
from ..wording import counted
from .dates import CENTURY_TURN, Order, moment_of
from .numbers import marks_shown, narrow, number_of_shape, plain_numbers
from .runs import Runs, cells_of, changed, quoted, shape_of

_SAMPLED_CELLS = 200
_FITTING_SHARE = 0.8
_INTEGER_DIGITS = 18
_DECIMAL_DIGITS = 32
"""Of the 38 that SQL has. The rest is room for sums."""
_CODE = re.compile(rf"{SEPARATOR}(?:0\d+|\+\d[\d ]{{8,}}|0\d+ [\d ]+)(?![^{SEPARATOR}])")
_NO_SECTION = re.compile(rf"\.0\d|[^\d.{SEPARATOR}]")
_BELOW_ONE = re.compile(r"0(?<![\d.,]0)([.,])\d|\d{4}([.,])\d")
_ISO_SHAPES = {"9999-99-99", "9999-99-99T99:99:99", "9999-99-99 99:99:99"}
_STORED_SHAPES = {f"{sign}{'9' * digits}.999" for sign in ("", "-") for digits in (1, 2, 3)}
_ORDERS: tuple[Order, ...] = ("day", "month")
_FIGURE = re.compile(r"(?!#DIV/).*\d", re.DOTALL)
_TRUTHS = {"", "true", "false"}


@dataclass(frozen=True, slots=True)
class Habits:
    """What the table as a whole shows of how it was written."""

    marks: frozenset[str] = frozenset()
    """The decimal marks that its numbers leave no doubt of."""
    orders: frozenset[Order] = frozenset()
    is_sheet: bool = False
    """If so, its stored numbers have a decimal point."""
    has_semicolons: bool = False


@dataclass(slots=True)
class Typed:
    columns: list[Column]
    """The column itself, and any that hold what it cannot."""
    notes: list[str] = field(default_factory=list)


def habits_of(columns: Iterable[Runs], *, is_sheet: bool, has_semicolons: bool) -> Habits:
    marks, orders = set[str](), set[Order]()
    for runs in columns:
        cells = set(_sample(runs))
        shapes = set(map(shape_of, cells))
        if all(map(number_of_shape, shapes)):
            marks |= marks_shown(shapes)
        elif all(map(moment_of, cells)):
            orders |= _orders_shown(cells)
    return Habits(frozenset(marks), frozenset(orders), is_sheet, has_semicolons)


def typed(name: str, runs: Runs, habits: Habits) -> Typed:
    sample = _sample(runs)
    if sample and {cell.lower() for cell in sample} <= _TRUTHS:
        lower = tuple(run.lower() for run in runs)
        if set(cells_of(lower)) <= _TRUTHS:
            return Typed([Column(name, "boolean", lower)])
    # The first rows spare most columns of text a look at all of theirs.
    tests = {_numbers: _is_number, _moments: moment_of}
    fitting = {convert: sum(map(bool, map(fits, sample))) for convert, fits in tests.items()}
    for convert in sorted(fitting, key=lambda convert: -fitting[convert]):
        if fitting[convert] and (found := convert(name, runs, habits)):
            return found
    return _text(name, runs)


def _sample(runs: Runs) -> list[str]:
    filled = (cell for cell in cells_of(runs) if cell.lower() not in MISSING)
    return list(islice(filled, _SAMPLED_CELLS))


def _is_number(cell: str) -> object:
    return number_of_shape(shape_of(narrow(cell)))


def _text(name: str, runs: Runs, *notes: str) -> Typed:
    return Typed([Column(name, "text", tuple(runs))], list(notes))


def _numbers(name: str, runs: Runs, habits: Habits) -> Typed | None:
    runs = list(map(narrow, runs))
    shapes = Counter(cells_of([shape_of(run) for run in runs]))
    numbers = {shape: number for shape in shapes if (number := number_of_shape(shape))}
    if any(_CODE.search(SEPARATOR + run) for run in runs):
        return None
    if any(len(shape) > _INTEGER_DIGITS and shape.isdigit() for shape in shapes):
        return None  # identifiers
    if _are_sections(runs, shapes):
        return _text(name, runs, f'"{name}" is text, as it counts on from .9 to .10.')

    def with_values(values: Runs, kind: ColumnType, scale: int = 0) -> Column:
        return Column(name, kind, tuple(values), scale)

    if refusal := _too_mixed(name, runs, shapes, numbers, "numbers"):
        return refusal
    mark, notes = _decimal_mark(name, runs, numbers.keys(), habits)
    values = tuple(plain_numbers(run, set(shapes), mark) for run in runs)
    plain = {number.read(mark) for number in numbers.values()}
    if any("e" in shape.lower() for shape in plain):
        plain = set(cells_of([shape_of(run) for run in values]))
    whole = max(len(shape.lstrip("-").partition(".")[0]) for shape in plain)
    scale = max(len(shape.partition(".")[2]) for shape in plain)
    if not scale and whole <= _INTEGER_DIGITS:
        column = with_values(values, "integer")
    elif whole + scale <= _DECIMAL_DIGITS:
        column = with_values(values, "decimal", scale)
    else:
        column = with_values(values, "float")

    units = sorted({number.unit for number in numbers.values()})
    sides = {number.side for number in numbers.values()}
    if len(set(units) - {""}) > 1 or units == ["", "%"] or len(sides) > 1:
        unit_of = {shape: f"{one.unit} {one.side}".strip() for shape, one in numbers.items()}
        units = sorted(set(unit_of.values()))
        each = changed([shape_of(run) for run in runs], lambda shape: unit_of.get(shape, ""))
        note = (
            f'"{name}" mixes units ({quoted(unit or "none" for unit in units)}), so it is text. '
            f'Sum "{name} number" for each "{name} unit".'
        )
        if len(sides) > 1:
            note += " Credits (CR) and debits (DR) count against each other."
        amounts = Column(f"{name} number", column.type, values, column.scale)
        columns = [with_values(runs, "text"), amounts, Column(f"{name} unit", "text", each)]
        return Typed(columns, [note, *notes])
    if unit := f"{units[-1]} {min(sides)}".strip():
        notes.append(f'"{name}" is in {unit}' + (": 12.5 means 12.5%." if unit == "%" else "."))
    misfits = {shape: count for shape, count in shapes.items() if shape not in numbers}
    return _with_misfits(Typed([column], notes), runs, misfits, shape_of)


def _are_sections(runs: Runs, shapes: Counter[str]) -> bool:
    """As numbers, the sections or versions 1.1 and 1.10 would be the same."""
    if {len(shape.partition(".")[2]) for shape in shapes} - {0} != {1, 2}:
        return False
    if any(_NO_SECTION.search(run) for run in runs):
        return False
    cells = set(cells_of(runs))
    return any(cell.endswith(".10") and f"{cell[:-2]}9" in cells for cell in cells)


def _decimal_mark(
    name: str, runs: Runs, shapes: Iterable[str], habits: Habits
) -> tuple[str, list[str]]:
    numbers = {shape: number for shape in shapes if (number := number_of_shape(shape))}
    open_ones = {shape for shape, one in numbers.items() if len(set(one.readings.values())) > 1}
    shown = marks_shown(numbers)
    if open_ones and not shown:
        found = filter(None, map(_BELOW_ONE.search, runs))
        shown = {one[1] or one[2] for one in found}
    # Among texts with decimal commas, a sheet's 1.234 may still be a stored number.
    if habits.is_sheet and shown == {","} and (stored := open_ones & _STORED_SHAPES):
        return ",", _doubt(name, runs, stored, ",")
    if len(shown) == 1 or not open_ones:
        return min(shown, default="."), []
    has_commas = any("," in shape for shape in open_ones)
    if habits.is_sheet and not has_commas and not shown:
        return ".", []
    if len(habits.marks) == 1:
        [mark] = habits.marks
    else:
        # Beside 950, the number 1.234 is more likely a thousand than one with three decimals.
        is_grouped = any(shape.isdigit() for shape in numbers)
        mark = "," if habits.has_semicolons and (has_commas or is_grouped) else "."
    return mark, _doubt(name, runs, open_ones, mark)


def _doubt(name: str, runs: Runs, shapes: set[str], mark: str) -> list[str]:
    example = next(cell for cell in cells_of(runs) if shape_of(cell) in shapes)
    read = plain_numbers(example, {shape_of(example)}, mark)
    return [f'In "{name}", "{example}" could have decimals or thousands. It is read as {read}.']


def _moments(name: str, runs: Runs, habits: Habits) -> Typed | None:
    if found := _iso_moments(name, runs):
        return found
    cells = Counter(cells_of(runs))
    moments = {cell: moment for cell in cells if (moment := moment_of(cell))}
    if any(one.days for one in moments.values()):
        moments = {cell: one for cell, one in moments.items() if one.days}
        has_clock = any(one.clock for one in moments.values())
        kind: ColumnType = "timestamp" if has_clock else "date"
    else:
        kind = "time"
    if refusal := _too_mixed(name, runs, cells, moments, f"{kind}s"):
        return refusal
    shown = {order for one in moments.values() if len(one.days) == 1 for order in one.days}
    example = next((cell for cell, one in moments.items() if len({*one.days.values()}) > 1), "")
    if example and len(shown) > 1:
        return _text(name, runs, f'"{name}" has both day and month first, so it is text.')
    notes = []
    order: Order = "day" if "." in example or habits.has_semicolons else "month"
    if known := shown or habits.orders:
        order = min(known)
    elif example and len(moments) > 2:  # the first of each month is likelier than days in January
        firsts = (it for it in _ORDERS if all(m.read(it)[8:10] == "01" for m in moments.values()))
        order = next(firsts, order)
    if example and not shown:
        notes.append(
            f'In "{name}", "{example}" could have the day or the month first. '
            f"It is read as {moments[example].read(order)}, and the others likewise."
        )
    if any(one.has_short_year for one in moments.values()):
        years = f"{1900 + CENTURY_TURN} to {1999 + CENTURY_TURN}"
        notes.append(f'In "{name}", years of two digits are read as {years}.')
    read = {cell: one.read(order) for cell, one in moments.items()}
    column = Column(name, kind, changed(runs, lambda cell: read.get(cell, "")))
    misfits = {cell: count for cell, count in cells.items() if cell not in moments}
    return _with_misfits(Typed([column], notes), runs, misfits, str)


def _iso_moments(name: str, runs: Runs) -> Typed | None:
    """As sheets and programs write them, which SQL reads as they are."""
    shapes = set(cells_of([shape_of(run) for run in runs])) - {""}
    if not shapes <= _ISO_SHAPES:
        return None
    try:
        all(map(datetime.fromisoformat, filter(None, cells_of(runs))))
    except ValueError:  # no day of the calendar
        return None
    return Typed([Column(name, "date" if shapes == {"9999-99-99"} else "timestamp", tuple(runs))])


def _orders_shown(cells: Iterable[str]) -> set[Order]:
    moments = filter(None, map(moment_of, cells))
    return {order for one in moments if len(one.days) == 1 for order in one.days}


def _too_mixed(
    name: str, runs: Runs, counts: Counter[str], fitting: Iterable[str], kind: str
) -> Typed | None:
    """The column as text, unless most of it fits. Words such as "pending" hide no figure."""
    known = set(fitting)
    fit = sum(counts[one] for one in known)
    odd = {one: n for one, n in counts.items() if one not in known and one.lower() not in MISSING}
    figures = sum(count for one, count in odd.items() if _FIGURE.match(one))
    if fit > sum(odd.values()) and fit >= _FITTING_SHARE * (fit + figures):
        return None
    if fit < sum(odd.values()):
        return _text(name, runs)
    examples = quoted(cell for cell in cells_of(runs) if cell in odd or shape_of(cell) in odd)
    return _text(name, runs, f'"{name}" is text, as it has {examples} among its {kind}.')


def _with_misfits(
    found: Typed, runs: Runs, misfits: dict[str, int], key: Callable[[str], str]
) -> Typed:
    """What became NULL is said, and stays within reach unless it only means "none"."""
    [column] = found.columns
    missing = {one: count for one, count in misfits.items() if one and one.lower() in MISSING}
    if missing:
        cells = counted(sum(missing.values()), "cell")
        found.notes.append(f'"{column.name}" is NULL for {quoted(missing)} ({cells}).')
    if odd := {one: count for one, count in misfits.items() if one.lower() not in MISSING}:
        texts = changed(runs, lambda cell: cell if key(cell) in odd else "")
        found.columns.append(Column(f"{column.name} text", "text", texts))
        found.notes.append(
            f'"{column.name}" is NULL for {counted(sum(odd.values()), "cell")} of another kind '
            f'({quoted(filter(None, cells_of(texts)))}): see "{column.name} text".'
        )
    return found
