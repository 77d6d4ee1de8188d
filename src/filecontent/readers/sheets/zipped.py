"""Zipped Excel workbooks: what XLSX, XLSM and XLSB have in common around their cells."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from xml.parsers.expat import ExpatError

from ...data.blob import Blob
from ...document.model import Block, Document, Section
from ..budget import Budget
from ..damage import damage
from ..office.drawings import drawn, embedded
from ..office.package import DAMAGE, Member, Package
from . import xlsb, xlsx
from .controls import in_legacy_drawing
from .sheet import Sheet, Tally


@damage(*DAMAGE, struct.error, ExpatError, of="an Excel workbook")
def read(blob: Blob, budget: Budget) -> Document:
    data = blob.payload.data
    package = Package(data, budget)
    workbook = package.main()
    people = {
        person.get("id"): person.get("displayName")
        for member in workbook.related("person")
        for person in member.xml()
    }
    sheets = xlsb.sheets if workbook.path.endswith(".bin") else xlsx.sheets
    strings, styles = _shared(workbook, "sharedStrings"), _shared(workbook, "styles")
    sections = []
    for sheet, member in sheets(workbook, strings, styles, Tally(len(data))):
        _add_comments(sheet, member, people)
        sheet.objects += _objects(member)
        sections.append(sheet.section())
    sections.append(Section(None, tuple(_pictures_in_cells(package))))
    return Document(tuple(sections), tuple(package.lost))


def _shared(workbook: Member, kind: str) -> list[Member]:
    """Some writers leave out the relationship, and count on the usual name."""
    usual = f"xl/{kind}{workbook.path[-4:]}"
    unlisted = [Member(workbook.package, usual)] if usual in workbook.package else []
    return workbook.related(kind) or unlisted


def _add_comments(sheet: Sheet, member: Member, people: dict[str | None, str | None]) -> None:
    threaded = set()
    for listing in member.related("threadedComment"):
        for item in listing.xml().iterchildren("{*}threadedComment"):
            threaded.add(cell := item.get("ref", ""))
            sheet.add_comment(
                cell, people.get(item.get("personId")), item.findtext("{*}text") or ""
            )
    for listing in member.related("comments"):
        if listing.path.endswith(".bin"):
            for cell, author, text in xlsb.comments(listing):
                if cell not in threaded:
                    sheet.add_comment(cell, author, text)
            continue
        root = listing.xml()
        authors = {str(at): author.text for at, author in enumerate(root.iter("{*}author"))}
        for item in root.iter("{*}comment"):
            if (cell := item.get("ref", "")) not in threaded:  # else a copy for older programs
                text = "".join(run.text or "" for run in item.iter("{*}t"))
                sheet.add_comment(cell, authors.get(item.get("authorId", "")), text)


def _objects(sheet: Member) -> Iterator[Block]:
    for drawing in sheet.related("drawing"):
        yield from drawn(drawing.xml(), drawing)
    for relationship_id, item in sheet.relationships.items():
        if item.kind in ("oleObject", "package"):
            yield from embedded(sheet, relationship_id)
        elif item.kind == "vmlDrawing" and item.target in sheet.package:
            yield from in_legacy_drawing(sheet.package.read(item.target).decode(errors="replace"))


def _pictures_in_cells(package: Package) -> Iterator[Block]:
    """Those that are the value of a cell, which stores #VALUE! for older programs."""
    for path in ("xl/richData/richValueRel.xml", "xl/cellimages.xml"):
        for image in Member(package, path).related("image"):
            yield from package.picture(image.path, "placed in a cell")
