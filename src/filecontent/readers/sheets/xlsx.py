"""Zipped Excel workbooks: XLSX, XLSM and XLSB."""

from __future__ import annotations

from collections.abc import Iterator

from ...blob import Blob
from ...document.reading import Reading
from ..budget import Budget
from ..draft import comment, joined
from ..office.drawings import drawn, embedded
from ..office.package import Package, Part, R
from .grid import CellCount, Sheet
from .repacking import Repacked
from .survey import (
    NO_RESULT,
    ZERO_RESULT,
    Survey,
    binary_records,
    count_cells,
    has_negatives_in,
    survey_binary,
    survey_xml,
)
from .values import Values

_BYTES_PER_CELL = len("<c></c>")
_BINARY_SETTINGS = 153
_LIBRARY_ENGINE = "124519"  # Excel 2007, which libraries pose as


def read(blob: Blob, budget: Budget) -> Reading:
    data = blob.payload.data
    package = Package(data, budget)
    workbook = package.main_part()
    listed = _sheet_parts(workbook)
    parts = [part for part in listed if part]
    count = CellCount()
    if not count.has_room(budget.bytes // _BYTES_PER_CELL):
        for part in parts:
            count_cells(package.slices(part.path), count)
    for part in (workbook, *workbook.related("sharedStrings"), *workbook.related("styles")):
        package.verify(part.path)

    no_result = ZERO_RESULT if _is_uncalculated(workbook) else NO_RESULT
    if len(parts) < len(listed):
        package.draft.lose("macros")
        data = Repacked(package, set(), no_result).data
    values = Values(data, _is_binary_1904(workbook))
    sheets = list(zip(values.sheets, parts, strict=True))
    surveys = {part.path: _survey(part, sheet, count, no_result) for sheet, part in sheets}
    odd = {path.lower() for path, found in surveys.items() if found.needs_repacking}
    if odd:
        repacked = Repacked(package, odd, no_result)
        values = Values(repacked.data)

    people = {
        person.get("id"): person.get("displayName")
        for part in workbook.related("person")
        for person in part.xml()
    }
    texts = []
    for sheet, part in sheets:
        sheet.extras += _comments(part, people)
        for cells, relationship_id, fragment in surveys[part.path].links:
            sheet.add_link(cells, part.url(relationship_id), fragment)
        sheet.extras += _objects(part)
        if surveys[part.path].has_drawings and not part.relationships:
            package.draft.lose("pictures, charts or comments that it lists but does not hold")
        if part.path.lower() in odd:
            text = sheet.text(repacked.rows(part.path, values.first_column(sheet), sheet))
        else:
            text = _text(part, sheet, values, surveys[part.path], no_result)
        texts.append(text)
    return package.draft.reading(joined([*texts, *_pictures_in_cells(package)]))


def _text(part: Part, sheet: Sheet, values: Values, survey: Survey, no_result: bytes) -> str:
    with_times: set[int] = set()

    def numbers_at(row: int, columns: list[int]) -> dict[int, float]:
        with_times.update(columns)
        return survey.negatives.get(row, {})

    may_be_dates = survey.has_negatives or survey.negatives
    text = sheet.text(values.rows(sheet, numbers_at if may_be_dates else None))
    slices = part.package.slices(part.path)
    if survey.has_negatives and with_times and has_negatives_in(slices, with_times):
        again = Repacked(part.package, {part.path.lower()}, no_result)
        return sheet.text(again.rows(part.path, Values(again.data).first_column(sheet), sheet))
    return text


def _is_binary_1904(workbook: Part) -> bool:
    listing = workbook.package.read(workbook.path) if workbook.path.endswith(".bin") else b""
    return any(body[0] & 1 for kind, body in binary_records(listing) if kind == _BINARY_SETTINGS)


def _sheet_parts(workbook: Part) -> list[Part | None]:
    """None stands for a module of macros."""
    if not workbook.path.endswith(".bin"):
        ids = [sheet.get(f"{R}id") for sheet in workbook.xml().iterfind("{*}sheets/{*}sheet")]
        return [workbook.part(one) if one else None for one in ids]
    # The binary list of sheets spells each id in UTF-16, after its length.
    listing = workbook.package.read(workbook.path)
    places = {
        listing.index(len(one).to_bytes(4, "little") + one.encode("utf-16-le")): one
        for one, item in workbook.relationships.items()
        if one and item.kind.lower().endswith("sheet")
    }
    return [workbook.part(places[at]) for at in sorted(places)]


def _is_uncalculated(workbook: Part) -> bool:
    """XlsxWriter, and so pandas, stores 0 for each result and asks Excel to work them out."""
    settings = () if workbook.path.endswith(".bin") else workbook.xml().iterchildren("{*}calcPr")
    return any(
        item.get("fullCalcOnLoad") == "1" and item.get("calcId") == _LIBRARY_ENGINE
        for item in settings
    )


def _survey(part: Part, sheet: Sheet, count: CellCount, no_result: bytes) -> Survey:
    if not part.path.endswith(".bin"):
        return survey_xml(part.package.slices(part.path), sheet, no_result)
    survey = survey_binary(part.package.read(part.path), sheet)
    count.add(survey.cells)
    return survey


def _comments(sheet: Part, people: dict[str | None, str | None]) -> Iterator[str]:
    threaded = set()
    for part in sheet.related("threadedComment"):
        for item in part.xml().iterchildren("{*}threadedComment"):
            threaded.add(cell := item.get("ref", ""))
            yield comment(people.get(item.get("personId")), item.findtext("{*}text") or "", cell)
    for part in sheet.related("comments"):
        if part.path.endswith(".bin"):
            part.draft.lose("cell comments")
            continue
        root = part.xml()
        authors = {str(at): author.text for at, author in enumerate(root.iter("{*}author"))}
        for item in root.iter("{*}comment"):
            if (cell := item.get("ref", "")) not in threaded:  # else a copy for older programs
                text = "".join(run.text or "" for run in item.iter("{*}t"))
                yield comment(authors.get(item.get("authorId", "")), text, cell)


def _objects(sheet: Part) -> Iterator[str]:
    for drawing in sheet.related("drawing"):
        yield from drawn(drawing.xml(), drawing)
    for relationship_id, item in sheet.relationships.items():
        if item.kind in ("oleObject", "package"):
            yield embedded(sheet, relationship_id)


def _pictures_in_cells(package: Package) -> Iterator[str]:
    """Those that are the value of a cell, which calamine gives as #VALUE!."""
    for path in ("xl/richData/richValueRel.xml", "xl/cellimages.xml"):
        for image in Part(package, path).related("image"):
            yield package.picture(image.path, "placed in a cell")
