"""Zipped Excel workbooks: XLSX, XLSM and XLSB."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape

from ..draft import comment, each_labelled, joined
from ..office.drawings import drawn, embedded
from ..office.package import Package, Part, R
from ..reading import Reading
from ..unpacking import Budget
from .grid import CellCount, Sheet
from .repacking import Repacked
from .survey import Survey, attributes, count_cells, survey_binary, survey_xml
from .values import Values

_HEADER_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')
_BYTES_PER_CELL = len("<c></c>")


def read(data: bytes, budget: Budget) -> Reading:
    package = Package(data, budget)
    workbook = package.main_part()
    parts = _sheet_parts(workbook)
    count = CellCount()
    if not count.has_room(budget.bytes // _BYTES_PER_CELL):
        for part in parts:
            count_cells(package.slices(part.path), count)
    for part in (workbook, *workbook.related("sharedStrings"), *workbook.related("styles")):
        package.verify(part.path)

    values = Values(data)
    sheets = list(zip(values.sheets, parts, strict=True))
    surveys = {part.path: _survey(part, sheet, count) for sheet, part in sheets}
    odd = {path.lower() for path, found in surveys.items() if found.needs_repacking}
    if odd:
        repacked = Repacked(package, odd)
        values = Values(repacked.data)

    people = {
        person.get("id"): person.get("displayName")
        for part in workbook.related("person")
        for person in part.xml()
    }
    texts = []
    for sheet, part in sheets:
        trailer = surveys[part.path].trailer
        sheet.extras += [*_comments(part, people), *_trailer(trailer, part, sheet), *_objects(part)]
        if part.path.lower() in odd:
            texts.append(sheet.text(repacked.rows(part.path, values.first_column(sheet), sheet)))
        else:
            texts.append(sheet.text(values.rows(sheet)))
    return package.draft.reading(joined([*texts, *_pictures_in_cells(package)]))


def _sheet_parts(workbook: Part) -> list[Part]:
    if not workbook.path.endswith(".bin"):
        ids = [sheet.get(f"{R}id") for sheet in workbook.xml().iterfind("{*}sheets/{*}sheet")]
        return [workbook.part(one) for one in ids]
    # The binary list of sheets spells each id in UTF-16, after its length.
    listing = workbook.package.read(workbook.path)
    places = {
        listing.index(len(one).to_bytes(4, "little") + one.encode("utf-16-le")): one
        for one, item in workbook.relationships.items()
        if one and item.kind.lower().endswith("sheet")
    }
    return [workbook.part(places[at]) for at in sorted(places)]


def _survey(part: Part, sheet: Sheet, count: CellCount) -> Survey:
    if not part.path.endswith(".bin"):
        return survey_xml(part.package.slices(part.path), sheet)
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


def _trailer(tags: list[bytes], part: Part, sheet: Sheet) -> Iterator[str]:
    margins = []
    for tag in tags:
        if tag.startswith(b"<mergeCell"):
            sheet.merged.append(attributes(tag)["ref"])
        elif not tag.startswith(b"<hyperlink"):
            text = unescape(tag.partition(b">")[2].decode())
            margins.append(" ".join(_HEADER_CODE.sub(" ", text).split()))
        elif url := part.url((link := attributes(tag)).get("id")):
            yield f"[Link on {link['ref']}: {url}]"
    yield each_labelled("Header or footer", margins)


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
