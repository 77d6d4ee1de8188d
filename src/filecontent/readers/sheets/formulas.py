"""The formulas of XLS and XLSB, which are stored as tokens in postfix order."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from ...document.addresses import column_name
from ...document.losses import Loss
from .values import number, quoted, truth

_OPERATORS = dict(enumerate([*"+-*/^&<", "<=", "=", ">=", ">", "<>", *" ,:"], start=0x03))
_AROUND = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_CONSTANTS = {0x1D: "<?", 0x1E: "<H", 0x1F: "<d"}
_OMITTED, _TEXT, _HINT, _CALL, _COUNTED_CALL = 0x16, 0x17, 0x19, 0x21, 0x22
_CELL, _AREA, _FAR_CELL, _FAR_AREA = 0x24, 0x25, 0x3A, 0x3B
_HINT_OF_CHOOSE, _HINT_OF_SUM = 0x04, 0x10
# The common functions, in runs of consecutive numbers. A fixed count of arguments follows a slash.
_RUNS = {
    0: "COUNT IF ISNA/1 ISERROR/1 SUM AVERAGE MIN MAX ROW COLUMN NA/0 NPV STDEV DOLLAR FIXED SIN/1 "
    "COS/1 TAN/1 ATAN/1 PI/0 SQRT/1 EXP/1 LN/1 LOG10/1 ABS/1 INT/1 SIGN/1 ROUND/2 LOOKUP INDEX "
    "REPT/2 MID/3 LEN/1 VALUE/1 TRUE/0 FALSE/0 AND OR NOT/1 MOD/2",
    48: "TEXT/2",
    56: "PV FV NPER PMT RATE MIRR/3 IRR RAND/0 MATCH DATE/3 TIME/3 DAY/1 MONTH/1 YEAR/1 WEEKDAY "
    "HOUR/1 MINUTE/1 SECOND/1 NOW/0 AREAS/1 ROWS/1 COLUMNS/1 OFFSET",
    100: "CHOOSE HLOOKUP VLOOKUP",
    111: "CHAR/1 LOWER/1 UPPER/1 PROPER/1 LEFT RIGHT EXACT/2 TRIM/1 REPLACE/4 SUBSTITUTE",
    124: "FIND CELL ISERR/1 ISTEXT/1 ISNUMBER/1 ISBLANK/1",
    169: "COUNTA",
    183: "PRODUCT",
    212: "ROUNDUP/2 ROUNDDOWN/2",
    221: "TODAY/0",
    227: "MEDIAN SUMPRODUCT",
    336: "CONCATENATE POWER/2",
    345: "SUMIF COUNTIF/2 COUNTBLANK/1",
    359: "HYPERLINK",
}
_FUNCTIONS = {n: name for at, run in _RUNS.items() for n, name in enumerate(run.split(), start=at)}


def uncalculated(
    tokens: bytes, sheets: Sequence[str | None], lost: list[Loss], is_xlsb: bool = False
) -> str:
    """The field for a formula that has no result."""
    if (formula := spelled(tokens, sheets, is_xlsb)) is None:
        lost.append(Loss("data", "some formulas that were never calculated"))
    return quoted(f"={formula or '(a formula that was never calculated)'}")


def spelled(tokens: bytes, sheets: Sequence[str | None], is_xlsb: bool = False) -> str | None:
    """None if it uses anything rare. `sheets` are those that formulas refer to, by number."""
    fields = BytesIO(tokens)
    stack: list[str] = []
    try:
        while token := fields.read(1):
            # Above 0x20, two bits only say how a value is passed.
            kind = token[0] if token[0] < 0x20 else token[0] & 0x1F | 0x20
            _apply(kind, fields, stack, sheets, is_xlsb)
        (formula,) = stack
    except (LookupError, ValueError, struct.error):
        return None
    return formula


def _apply(
    token: int, fields: BytesIO, stack: list[str], sheets: Sequence[str | None], is_xlsb: bool
) -> None:
    def take(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, fields.read(struct.calcsize(layout)))

    def popped(count: int) -> list[str]:
        return [stack.pop() for _ in range(count)][::-1]

    if token in _OPERATORS:
        stack.append(_OPERATORS[token].join(popped(2)))
    elif token in _AROUND:
        stack.append(_AROUND[token].format(stack.pop()))
    elif token in _CONSTANTS:
        (value,) = take(_CONSTANTS[token])
        stack.append(truth(value) if isinstance(value, bool) else number(value))
    elif token == _OMITTED:
        stack.append("")
    elif token == _TEXT:
        length, is_wide = (*take("<H"), True) if is_xlsb else take("<B?")
        text = fields.read(length << is_wide).decode("utf-16-le" if is_wide else "latin-1")
        stack.append('"' + text.replace('"', '""') + '"')
    elif token == _HINT:
        kind, count = take("<BH")
        if kind & _HINT_OF_CHOOSE:
            fields.read(2 * count + 2)
        elif kind & _HINT_OF_SUM:
            stack.append(f"SUM({stack.pop()})")
    elif token in (_CALL, _COUNTED_CALL):
        *counted, function = take("<H" if token == _CALL else "<BH")
        name, _, fixed = _FUNCTIONS[function].partition("/")
        stack.append(f"{name}({','.join(popped(counted[0] if counted else int(fixed)))})")
    elif token in (_CELL, _AREA, _FAR_CELL, _FAR_AREA):
        sheet = sheets[take("<H")[0]] if token >= _FAR_CELL else ""
        if sheet is None:
            raise LookupError
        corners = 2 if token in (_AREA, _FAR_AREA) else 1
        rows = take(f"<{corners}{'I' if is_xlsb else 'H'}")
        cells = ":".join(map(_reference, rows, take(f"<{corners}H")))
        stack.append("'" + sheet.replace("'", "''") + f"'!{cells}" if sheet else cells)
    else:
        raise LookupError


def _reference(row: int, column: int) -> str:
    fixes_row, fixes_column = ("" if column & bit else "$" for bit in (0x8000, 0x4000))
    return f"{fixes_column}{column_name(column & 0x3FFF)}{fixes_row}{row + 1}"
