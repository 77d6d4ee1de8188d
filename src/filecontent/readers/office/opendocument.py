"""The text of OpenDocument files, which is marked up alike in documents, slides and sheets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from ...document.model import Block, Blocks, Cell, Note, NoteMark, Style, plain
from ..budget import check_markup
from ..runs import BODY, SYMBOL_FONT, Role, Runs, formula, remark, table
from . import package as packages
from .ole import embedded_object, locked
from .package import Package, local_name

DAMAGE = (*packages.DAMAGE, ParseError)
_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, TEXT, TABLE, STYLE, DRAW, PRESENTATION = (
    _NAMESPACE % name for name in ("office", "text", "table", "style", "drawing", "presentation")
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_NOT_CONTENT = {"forms", "tracked-changes", "notes", "title", "desc", "page-thumbnail"}
_MAX_REPEATS = 256


class OpenDocument:
    def __init__(self, package: Package) -> None:
        manifest = "META-INF/manifest.xml"
        listing = package.read(manifest) if manifest in package else b""
        if b"encryption-data" in listing:
            raise locked()
        if b'"styles.xml"' in listing and "styles.xml" not in package:
            package.lost.append("a part that it lists but does not hold (styles, headers, footers)")
        self.package = package
        self.notes: list[Note] = []
        """The footnotes of what has been read so far."""
        self._styles: dict[str | None, list[Style]] = {}
        self._symbol_styles: set[str | None] = set()
        self._numbered_levels: set[tuple[str | None, str | None]] = set()
        self._deletions: dict[str | None, list[Element]] = {}
        self._next_numbers: dict[str | None, int] = {}  # by the id and by the style of a list

    def parse(self, path: str) -> Element:
        """A member's tree, noting the styles and changes that bear on its text."""
        root = fromstring(self.package.markup(path))
        for style in root.iter(f"{STYLE}style"):
            for looks in style.findall(f"{STYLE}text-properties"):
                self._styles[style.get(f"{STYLE}name")] = list(_styles(looks))
                if looks.get(f"{STYLE}font-name", "").rstrip("0123456789") == "Symbol":
                    self._symbol_styles.add(style.get(f"{STYLE}name"))
        for style in root.iter(f"{TEXT}list-style"):
            for level in style.findall(f"{TEXT}list-level-style-number"):
                self._numbered_levels.add((style.get(f"{STYLE}name"), level.get(f"{TEXT}level")))
        for region in root.iter(f"{TEXT}changed-region"):
            for deletion in region.findall(f"{TEXT}deletion"):
                paragraphs = [one for one in deletion if one.tag.startswith(TEXT)]
                self._deletions[region.get(f"{TEXT}id")] = paragraphs
        return root

    def master_pages(self) -> list[Element]:
        """Their children are the headers and footers."""
        styles = self.parse("styles.xml") if "styles.xml" in self.package else Element("")
        return list(styles.iter(f"{STYLE}master-page"))

    def blocks(self, elements: Iterable[Element]) -> Blocks:
        """The content of some elements, or of an element's children."""
        return tuple(block for element in elements for block in self._blocks(element))

    def comment(self, annotation: Element, about: str = "") -> Note:
        author = annotation.findtext("{*}creator") or ""
        return Note("comment", self.blocks(annotation), about, author)

    def _blocks(self, element: Element) -> Iterable[Block]:
        name = local_name(element.tag)
        if name == "p":
            return self._paragraph(element, BODY)
        if name == "h":
            return self._paragraph(element, Role(int(element.get(f"{TEXT}outline-level", 1))))
        if name == "list":
            return self._list(element, element.get(f"{TEXT}style-name"), 0)
        if name == "table":
            return self._table(element)
        if name == "frame":
            return self._frame(element)
        if name == "annotation":
            return (self.comment(element),)
        return () if name in _NOT_CONTENT or name.endswith("-blob") else self.blocks(element)

    def _paragraph(self, element: Element, role: Role) -> Blocks:
        runs = Runs()
        self._add_inline(element, runs)
        return runs.blocks(role)

    def _add_inline(self, element: Element, runs: Runs) -> None:
        style_name, start = element.get(f"{TEXT}style-name"), len(runs)
        if text := element.text:
            runs.append(text.translate(SYMBOL_FONT) if style_name in self._symbol_styles else text)
        for child in element:
            name, first = local_name(child.tag), len(runs)
            if name == "s":
                runs.append(" " * min(int(child.get(f"{TEXT}c", 1)), _MAX_REPEATS))
            elif name in _CHARACTERS:
                runs.append(_CHARACTERS[name])
            elif name == "note":
                blocks, number = self.blocks(child), str(len(self.notes) + 1)
                self.notes.append(Note("footnote", blocks, number))
                runs.append(NoteMark("footnote", number))
            elif name == "change":
                for index, deleted in enumerate(
                    self._deletions.pop(child.get(f"{TEXT}change-id"), ())
                ):
                    runs.append(" " if index else "")
                    self._add_inline(deleted, runs)
                runs.style(first, "deleted")
            elif not child.tag.startswith(TEXT):
                runs.asides += self._blocks(child)
            elif name != "page-number":
                self._add_inline(child, runs)
                if name == "a" and not (target := child.get(_HREF, "#")).startswith("#"):
                    runs.link(first, target)
                elif name in ("p", "h"):  # in a deleted list or section
                    runs.append(" ")
            if child.tail:
                runs.append(child.tail)
        for style in self._styles.get(style_name, ()):
            # A raised span is often wrapped around a note's mark, whose number must stay as it is.
            if style == "struck" or element.find(f".//{TEXT}note") is None:
                runs.style(start, style)

    def _list(self, element: Element, style: str | None, depth: int) -> Iterator[Block]:
        is_numbered = (style, str(depth + 1)) in self._numbered_levels
        continued = element.get(f"{TEXT}continue-list")
        continues = continued or element.get(f"{TEXT}continue-numbering") == "true"
        known = self._next_numbers
        number = (
            known.get(continued or style, known.get(style, 1)) if continues and not depth else 1
        )
        for item in element:
            number = int(item.get(f"{TEXT}start-value", number))
            role = Role(depth=depth, number=f"{number}." if is_numbered else None)
            for child in item:
                if child.tag == f"{TEXT}list":
                    yield from self._list(child, style, depth + 1)
                elif child.tag == f"{TEXT}p":
                    yield from self._paragraph(child, role)
                    role = Role(depth=depth + 1, number="")
                else:
                    yield from self._blocks(child)
            number += 1
        if is_numbered and not depth:
            known.update(dict.fromkeys(filter(None, (style, continued, element.get(_ID))), number))

    def _table(self, element: Element) -> Blocks:
        rows: list[tuple[Cell, ...]] = []
        covered: list[Block] = []
        count = 0
        for row in _rows(element):
            cells: list[Cell] = []
            for cell in row:
                if cell.tag == f"{TABLE}covered-table-cell":
                    covered += self.blocks(cell)
                else:
                    spans = _number(cell, "columns-spanned"), _number(cell, "rows-spanned")
                    cells += [Cell(self.blocks(cell), *spans)] * _repeats(cell, "columns")
            rows += [tuple(cells)] * _repeats(row, "rows")
            count += len(cells) * _repeats(row, "rows")
            check_markup(count)
        return table(rows, covered)

    def _frame(self, frame: Element) -> Blocks:
        """The children of a frame are forms of one thing, the best first."""
        package = self.package
        alt = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
        for child in frame:
            name = local_name(child.tag)
            path = package.resolved("", child.get(_HREF, ""))
            if name == "image":
                return package.picture(path, alt) + self.blocks(child)
            if name == "object" and f"{path}/content.xml" in package:
                return self._object(f"{path}/content.xml")
            if name == "object-ole" and path in package:
                package.budget.spend(members=1)
                if blocks := embedded_object(package.read(path), path, package.lost):
                    return blocks
            elif name == "plugin":
                package.lost.append("audio and video clips")
            elif blocks := self.blocks([child]):
                return blocks
        return ()

    def _object(self, path: str) -> Blocks:
        """A chart, a formula or a document inside this one."""
        with self.package.budget:
            self.package.budget.spend(members=1)
            root = self.parse(path)
            if local_name(root.tag) == "math":
                return plain(formula(root.findtext(".//{*}annotation") or "".join(root.itertext())))
            content = self.blocks(root.findall(".//{*}title/*") + root.findall(f"{OFFICE}body"))
            is_chart = root.find(f"{OFFICE}body/{OFFICE}chart") is not None
            return (remark("Chart"), *content) if is_chart else content


def _styles(looks: Element) -> Iterator[Style]:
    if not (position := looks.get(f"{STYLE}text-position", "0")).startswith("0"):
        yield "lowered" if position.startswith(("sub", "-")) else "raised"
    if looks.get(f"{STYLE}text-line-through-style", "none") != "none":
        yield "struck"


def _rows(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag == f"{TABLE}table-row":
            yield child
        elif child.tag.endswith(("-rows", "-row-group")):
            yield from _rows(child)


def _number(element: Element, of: str) -> int:
    return int(element.get(f"{TABLE}number-{of}", 1))


def _repeats(element: Element, what: str) -> int:
    return min(_number(element, f"{what}-repeated"), _MAX_REPEATS)
