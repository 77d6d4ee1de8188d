"""The rows of tables and grids: where cells stand, which rows are the header, and their words.

For the several tables of one grid, see `regions.tables_in`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice, pairwise

from .addresses import area, column_index
from .inline import line
from .model import (
    Blocks,
    Cell,
    Field,
    Grid,
    Heading,
    Lines,
    Link,
    List,
    Note,
    NoteMark,
    Paragraph,
    Styled,
    Table,
    Text,
    Verbatim,
)

NEAR_COLUMNS = 100
"""In a sheet's row with a few cells beyond these, each cell has its address before it."""
MISSING = frozenset(
    {"", "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", "n/a", "n.a.", "na", "#n/a"}
    | {"n/d", "n.d.", "k.a.", "nan", "null", "none", "nil", "\\n", "nm", "n/m", "n.m."}
    | {
        form.format(dash)
        for form in ("${}", "$ {}", "€ {}", "{} €", "£{}", "{}%")
        for dash in "-–—"
    }
)
"""What people write, in lower case, for a figure that they do not have."""
_MAX_BLANK_ROWS = 2
_MOST_TITLE_ROWS = 10
_MOST_HEADER_ROWS = 3
_SAMPLED_ROWS = 40
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\s.,:/T'’+-]*[^\w]{0,2}")
_YEAR = re.compile(r"(19|20)\d\d")
_ADDRESSED = re.compile(r'\[([A-Z]{1,3})(\d+)\] ((?:"[^"]*+")++|[^,]*+)(?:, |\Z)')
_COLUMN = re.compile("[A-Z]+")


def placed(table: Table) -> list[dict[int, Cell | str]]:
    """Each row's cells by column. However wide a span, a column counts only if a cell starts it."""
    rows = []
    hanging: dict[int, tuple[int, int]] = {}  # by first column: the last row, the next column
    for index, row in enumerate(table.cells):
        cells: dict[int, Cell | str] = {}
        column = 0
        for cell in row:
            while column in hanging and hanging[column][0] >= index:
                column = hanging[column][1]
            cells[column] = cell
            end = column + (1 if isinstance(cell, str) else max(cell.columns, 1))
            if isinstance(cell, Cell) and cell.rows > 1:
                hanging[column] = index + cell.rows - 1, end
            column = end
        rows.append(cells)
    columns = {start: at for at, start in enumerate(sorted({at for row in rows for at in row}))}
    return [{columns[start]: cell for start, cell in row.items()} for row in rows]


def grid_texts(grid: Grid) -> list[str]:
    """The texts follow one another, each on a new line."""
    facts = (("Hidden columns", grid.hidden_columns), ("Merged cells", grid.merged))
    texts = [f"{label}: {', '.join(listed)}" for label, listed in facts if listed]
    expected = 0
    for bare in grid.lines:
        lines = _with_notes(bare, expected, grid.hidden_rows)
        if lines.text:
            texts.append(lines.text)
            expected = lines.indices[-1] + 1
    return texts


def _with_notes(lines: Lines, expected: int, hidden: frozenset[int]) -> Lines:
    """Each row's number can be told: by counting lines, or from a note after a gap."""
    first = lines.indices[0] if lines.indices else expected
    in_order = range(first, first + len(lines.indices))
    is_whole = list(lines.indices) == list(in_order) and all(lines.lengths)
    if is_whole and hidden.isdisjoint(in_order) and "\0" not in lines.text:
        if not (gap := _gap(expected, first)):
            return lines
        lengths = [len(gap) + lines.lengths[0], *lines.lengths[1:]]
        return Lines(lines.indices, lengths, gap + lines.text)
    indices, texts = [], []
    for index, row in lines:
        if not (text := row.replace("\0", "")):
            continue
        if index in hidden:
            text = f"[hidden row] {text}"
        indices.append(index)
        texts.append(_gap(expected, index) + text)
        expected = index + 1
    return Lines.of(indices, texts)


def _gap(expected: int, index: int) -> str:
    """What stands for the rows that are left out before this one."""
    if index == expected:
        return ""
    is_short = expected > 0 and 0 < index - expected <= _MAX_BLANK_ROWS
    return "\n" * (index - expected) if is_short else f"[row {index + 1}]\n"


def table_rows(table: Table) -> list[list[str]]:
    """A cell stands in each row that it spans, and in the header also in each column."""
    listed, _, height = _rows_and_header(table)
    return listed and [_joined(listed[:height]), *listed[height:]]


def header_height(table: Table) -> int:
    """How many of its filled rows are its title and its header."""
    _, titles, height = _rows_and_header(replace(table, cells=table.cells[:_SAMPLED_ROWS]))
    return titles + height


def _rows_and_header(table: Table, *, is_summed: bool = False) -> tuple[list[list[str]], int, int]:
    """The rows under its titles, how many titles there are, and how many rows are the header."""
    rows = placed(table)
    texts: list[dict[int, str]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        for column, cell in row.items():
            text = _cell_text(cell)
            for covered in texts[at : at + (max(cell.rows, 1) if isinstance(cell, Cell) else 1)]:
                covered[column] = text
                if is_summed and column and is_amount(text):
                    break
    filled = [at for at, row in enumerate(texts) if any(row.values())]
    width = max((max(texts[at]) + 1 for at in filled), default=0)

    def wide_cells(at: int) -> dict[int, int]:
        cells = rows[at].items()
        return {c: one.columns for c, one in cells if isinstance(one, Cell) and one.columns > 1}

    titles, height = 0, 1
    if filled[1:] and len(texts[filled[0]]) == 1 < width <= wide_cells(filled[0]).get(0, 0):
        del filled[0]
        titles = 1
    for at in filled[:_MOST_HEADER_ROWS]:
        wide = wide_cells(at)
        for first, count in wide.items():
            for column in range(first + 1, min(first + count, width)):
                if column in texts[at]:
                    break
                texts[at][column] = texts[at][first]
        # Under a name for several columns stand their own names, unless the data begins there.
        below = [texts[one].values() for one in filled[height : height + 2]]
        if not wide or len(below) < 2 or any(map(is_amount, below[0])):
            break
        named = (column for column in rows[at] if column not in wide and texts[at][column])
        if any(_cell_text(rows[filled[height]].get(column, "")) for column in named):
            break  # a column that already has its name goes on with data
        height += 1
    return [[texts[at].get(column, "") for column in range(width)] for at in filled], titles, height


def _cell_text(cell: Cell | str) -> str:
    return cell.strip() if isinstance(cell, str) else "\n".join(filter(None, _texts(cell.blocks)))


def _texts(blocks: Blocks) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph() | Heading() | Verbatim():
                yield line(_bare(block.text))
            case List(items):
                yield from (text for item in items for text in _texts(item.blocks))
            case Table(cells):
                yield from (" ".join(filter(None, map(_cell_text, row))) for row in cells)
            case Field() | Note(kind="quotation"):
                yield from _texts(block.blocks)


def _bare(text: Text) -> Text:
    """Without what is no part of a value. A raised 2 or a struck price is."""
    match text:
        case tuple():
            return tuple(map(_bare, text))
        case NoteMark() | Styled("deleted"):
            return ""
        case Link() | Styled("code" | "highlighted" | "coloured"):
            return _bare(text.text)
        case Styled(style, inner):
            return Styled(style, _bare(inner))
    return text


def _joined(header: list[list[str]]) -> list[str]:
    """One name for each column, from a header of several rows."""
    return [" ".join(filter(None, dict.fromkeys(names))) for names in zip(*header, strict=True)]


def field_pattern(separator: str) -> str:
    """A quote counts only at the start of a field, and only if it is closed at its end."""
    sign = re.escape(separator)
    return rf'(?> *+(?:"[^"]*+")++ *+(?![^\n{sign}])|[^\n{sign}]*+)'


@cache
def _field(separator: str) -> re.Pattern[str]:
    return re.compile(f"({field_pattern(separator)}){re.escape(separator)}")


def fields(row: str, separator: str = ",") -> list[str]:
    """The values in a row of CSV. The csv module refuses long ones, by a process-wide limit."""
    if '"' not in row:
        return row.split(separator)
    return list(map(_unquoted, _field(separator).findall(row + separator)))


def _unquoted(field: str) -> str:
    bare = field.strip(" ")
    return bare[1:-1].replace('""', '"') if bare[1:] and bare[0] == bare[-1] == '"' else field


def grid_cells(grid: Grid) -> Iterator[dict[int, str]]:
    """Of each row, by column: those that are not blank."""
    for index, row in chain.from_iterable(grid.lines):
        far = _ADDRESSED.findall(row) if row.startswith("[") and grid.spelling is None else []
        if far and far[0][1] == str(index + 1) and column_index(far[-1][0]) >= NEAR_COLUMNS:
            yield {column_index(column): _unquoted(field) for column, _, field in far}
        else:
            yield {at: text for at, text in enumerate(fields(row, grid.separator)) if text.strip()}


def lines_of(indices: Iterable[int], rows: Iterable[list[str]], separator: str = ",") -> Lines:
    def field(text: str) -> str:
        is_plain = separator not in text and '"' not in text and "\n" not in text
        return text if is_plain else '"' + text.replace('"', '""') + '"'

    return Lines.of(indices, [separator.join(map(field, row)) for row in rows])


def as_grid(table: Table) -> Grid:
    """With its title, and its header as one row. An amount that spans rows is there once."""
    listed, titles, height = _rows_and_header(table, is_summed=True)
    texts = filter(None, map(_cell_text, chain.from_iterable(table.cells)))
    rows = [[text] for text in islice(texts, titles)]
    rows += listed and [_joined(listed[:height]), *listed[height:]]
    return Grid((lines_of(range(len(rows)), rows),), place=table.place, spelling="")


def grid_rows(grid: Grid) -> list[list[str]]:
    """From the header on, without empty rows and columns."""
    header = header_of(grid)
    rows = list(filter(None, islice(grid_cells(grid), header.start, None)))
    columns = sorted(set(chain.from_iterable(rows)))
    listed = [[row.get(column, "") for column in columns] for row in rows]
    height = max(len(header), 1)
    return listed and [column_names(grid, listed[:height], columns), *listed[height:]]


def column_names(grid: Grid, header: list[list[str]], columns: list[int]) -> list[str]:
    """One name for each of these columns, from the rows of the header."""
    spans = {(found[0], found[-1]) for found in map(_columns, grid.merged) if found}
    for names, below in pairwise(header):
        for at in range(1, len(columns)):
            # A gap is a cell that spans several columns, unless the sheet's merged cells deny it.
            if not grid.merged or any(left < columns[at] <= right for left, right in spans):
                names[at] = names[at] or (below[at] and names[at - 1])
    return _joined(header)


def grid_area(grid: Grid, first: int, last: int) -> str:
    """Such as "A2:F40", for the rows with these indices, at the width of the whole grid."""
    if grid.place.cells:
        columns = _columns(grid.place.cells)
    else:
        columns = [max(row) for row in grid_cells(grid) if row] + [0]
    return area(first, last, min(columns), max(columns))


def _columns(cells: str) -> list[int]:
    return list(map(column_index, _COLUMN.findall(cells)))


def header_of(grid: Grid) -> range:
    """Its positions among the grid's rows, or none. The rows above it are titles."""
    filled = ((at, row) for at, row in enumerate(grid_cells(grid)) if row)
    sample = dict(islice(filled, _SAMPLED_ROWS))
    columns = sorted(set(chain.from_iterable(sample.values())))
    rows = [[row.get(column, "").strip() for column in columns] for row in sample.values()]
    if not (found := _header_rows(rows) if rows else range(0)):
        return found
    positions = list(sample)
    first, last = positions[found[0]], positions[found[-1]]
    return range(first, last + 1 if last - first < len(found) else first + 1)


def _header_rows(rows: list[list[str]]) -> range:
    """It is the first row that is about as wide as the table, unless that one holds data."""
    widths = [sum(map(bool, row)) for row in rows]
    usual = sorted(widths)[len(widths) * 3 // 4]
    wide = (at for at, width in enumerate(islice(widths, _MOST_TITLE_ROWS)) if width > usual / 2)
    first = next(wide, 0)
    is_named = _names_years(rows, first) or _names_columns(rows[first], rows[first + 1 :])
    if _has_figures(rows[first]) and not is_named:
        above = first - 1  # whose cells may span columns
        is_header = first and widths[above] and not _has_figures(rows[above])
        return range(above, first) if is_header else range(0)
    # A header goes on below where it has gaps, which are cells that span several columns.
    last = first
    while (
        last + 2 < len(rows)
        and last + 1 < first + _MOST_HEADER_ROWS
        and any(cell and not above for above, cell in zip(*rows[last : last + 2], strict=True))
        and not _has_figures(rows[last + 1])
        and all(map(_is_data, rows[first + _MOST_HEADER_ROWS :][:3] or rows[-1:]))
    ):
        last += 1
    while last + 2 < len(rows) and last < first + _MOST_HEADER_ROWS and _goes_on(rows, last):
        last += 1
    return range(first, last + 1)


def _goes_on(rows: list[list[str]], last: int) -> bool:
    """Under the header's last row may stand its years, or units such as "(in millions)"."""
    above, row, below = rows[last], rows[last + 1], rows[last + 2 :]
    has_no_label = not row[0] or row[0].startswith("(")
    if _names_years(rows, last + 1):
        return has_no_label or not all(above) or len(set(above)) < len(above)
    named = [at for at, cell in enumerate(row) if at and cell.lower() not in MISSING]
    return (
        has_no_label
        and bool(named)
        and not any(map(is_amount, row))
        and not any(_YEAR.fullmatch(other[at]) for at in named for other in below[1:])
        and all(any(is_amount(other[at]) for other in below[:4]) for at in named)
    )


def _names_years(rows: list[list[str]], at: int) -> bool:
    """Whether this row has years that follow one another, above amounts."""
    years = {column: int(cell) for column, cell in enumerate(rows[at]) if _YEAR.fullmatch(cell)}
    below = [row[column] for row in rows[at + 1 : at + 4] for column in years]
    return (
        any(abs(one - other) == 1 for one, other in pairwise(years.values()))
        and not any(map(is_amount, rows[at]))
        and any(map(is_amount, below))
        and not any(map(_YEAR.fullmatch, below))
    )


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def is_amount(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def _has_figures(row: list[str]) -> bool:
    return any(map(_FIGURE.fullmatch, row))


def _is_data(row: list[str]) -> bool:
    """A formula that was never calculated stands for its figure."""
    return _has_figures(row) or any(cell.startswith("=") for cell in row)


def _names_columns(row: list[str], below: list[list[str]]) -> bool:
    """Years, dates and sizes can be the names of columns, as in "Region, 2023, 2024"."""
    columns = [
        (cell, others)
        for at, cell in enumerate(row)
        if cell and (others := [other[at] for other in below if other[at]])
    ]
    return any(
        all(map(_FIGURE.fullmatch, others))
        if not _FIGURE.fullmatch(cell)
        else bool(_YEAR.match(cell))
        and sum(bool(_YEAR.match(one)) for one in others) * 2 <= len(others)
        for cell, others in columns
    ) or any(not _has_digit(cell) and all(map(_has_digit, others)) for cell, others in columns[:1])


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
