"""The text of OpenDocument files, which is marked up alike in documents, slides and sheets."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element, XMLParser

from ..budget import SLICE, check_markup
from ..draft import (
    SUBSCRIPT,
    SUPERSCRIPT,
    SYMBOL_FONT,
    Paragraph,
    comment,
    deleted,
    joined,
    labelled,
    struck,
)
from .ole import embedded_object, locked
from .package import Package, local_name, resolved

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
            package.draft.lose("a part that it lists but does not hold (styles, headers, footers)")
        self.package = package
        self.draft = package.draft
        self.notes: list[str] = []
        self._scripts: dict[str | None, dict[int, int]] = {}
        self._struck: set[str | None] = set()
        self._numbered_levels: set[tuple[str | None, str | None]] = set()
        self._deletions: dict[str | None, Element] = {}
        self._next_numbers: dict[str | None, int] = {}  # by the id and by the style of a list

    def parse(self, path: str) -> Element:
        """A part's tree, noting the styles and changes that bear on its text."""
        data = self.package.markup(path)
        parser = XMLParser()
        for at in range(0, len(data), SLICE // 4):
            parser.feed(data[at : at + SLICE // 4])
        root: Element = parser.close()
        for style in root.iter(f"{STYLE}style"):
            for look in style.findall(f"{STYLE}text-properties"):
                if look.get(f"{STYLE}text-line-through-style", "none") != "none":
                    self._struck.add(style.get(f"{STYLE}name"))
                if look.get(f"{STYLE}font-name", "").rstrip("0123456789") == "Symbol":
                    self._scripts[style.get(f"{STYLE}name")] = SYMBOL_FONT
                elif not (position := look.get(f"{STYLE}text-position", "0")).startswith("0"):
                    is_lowered = position.startswith(("sub", "-"))
                    script = SUBSCRIPT if is_lowered else SUPERSCRIPT
                    self._scripts[style.get(f"{STYLE}name")] = script
        for style in root.iter(f"{TEXT}list-style"):
            for level in style.findall(f"{TEXT}list-level-style-number"):
                self._numbered_levels.add((style.get(f"{STYLE}name"), level.get(f"{TEXT}level")))
        for region in root.iter(f"{TEXT}changed-region"):
            for deletion in region.findall(f"{TEXT}deletion"):
                self._deletions[region.get(f"{TEXT}id")] = deletion
        return root

    def text(self, element: Element, separator: str = "\n\n") -> str:
        return joined(map(self.block, element), separator)

    def block(self, element: Element) -> str:
        name = local_name(element.tag)
        if name == "p":
            return self._paragraph(element)
        if name == "h":
            level = min(int(element.get(f"{TEXT}outline-level", 1)), 6)
            return self._paragraph(element, "#" * level + " ")
        if name == "list":
            return self._list(element, element.get(f"{TEXT}style-name"), 1)
        if name == "table":
            return self._table(element)
        if name == "frame":
            return self._frame(element)
        if name == "annotation":
            return self.comment(element)
        return "" if name in _NOT_CONTENT or name.endswith("-blob") else self.text(element)

    def master_pages(self) -> list[Element]:
        """Their children are the headers and footers."""
        styles = self.parse("styles.xml") if "styles.xml" in self.package else Element("")
        return list(styles.iter(f"{STYLE}master-page"))

    def comment(self, annotation: Element, about: str = "") -> str:
        return comment(annotation.findtext("{*}creator"), self.text(annotation, "\n"), about)

    def _paragraph(self, element: Element, prefix: str = "") -> str:
        paragraph = Paragraph()
        self._add_inline(element, paragraph)
        return paragraph.text(prefix)

    def _add_inline(self, element: Element, paragraph: Paragraph) -> None:
        runs = paragraph.runs
        style, start = element.get(f"{TEXT}style-name"), len(runs)
        script = self._scripts.get(style)
        runs.append((element.text or "").translate(script) if script else element.text or "")
        for child in element:
            name = local_name(child.tag)
            if name == "s":
                runs.append(" " * min(int(child.get(f"{TEXT}c", 1)), _MAX_REPEATS))
            elif name in _CHARACTERS:
                runs.append(_CHARACTERS[name])
            elif name == "note":
                self.notes.append(f"[^{len(self.notes) + 1}]: {self.text(child, ' ')}")
                runs.append(f"[^{len(self.notes)}]")
            elif name == "change":
                if (
                    deletion := self._deletions.pop(child.get(f"{TEXT}change-id"), None)
                ) is not None:
                    runs.append(deleted(joined(map(self.block, deletion.findall(f"{TEXT}*")), " ")))
            elif not child.tag.startswith(TEXT):
                paragraph.asides.append(self.block(child))
            elif name != "page-number":
                first_run = len(runs)
                self._add_inline(child, paragraph)
                if name == "a" and not (target := child.get(_HREF, "#")).startswith("#"):
                    paragraph.link(first_run, target)
            runs.append(child.tail or "")
        if style in self._struck:
            runs[start:] = [struck("".join(runs[start:]))]

    def _list(self, element: Element, style: str | None, level: int) -> str:
        is_numbered = (style, str(level)) in self._numbered_levels
        continued = element.get(f"{TEXT}continue-list")
        continues = continued or element.get(f"{TEXT}continue-numbering") == "true"
        known = self._next_numbers
        number = (
            known.get(continued or style, known.get(style, 1)) if continues and level == 1 else 1
        )
        lines = []
        for item in element:
            number = int(item.get(f"{TEXT}start-value", number))
            marker = "  " * (level - 1) + (f"{number}. " if is_numbered else "- ")
            for child in item:
                if child.tag == f"{TEXT}list":
                    lines.append(self._list(child, style, level + 1))
                elif child.tag == f"{TEXT}p":
                    lines.append(self._paragraph(child, marker))
                    marker = "  " * level
                else:
                    lines.append(self.block(child))
            number += 1
        if is_numbered and level == 1:
            known.update(dict.fromkeys(filter(None, (style, continued, element.get(_ID))), number))
        return joined(lines, "\n")

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        cells = 0
        for row in _rows(table):
            texts: list[str] = []
            for cell in row:
                texts += [self.text(cell)] * _repeats(cell, "columns")
            rows += [texts] * _repeats(row, "rows")
            cells += len(texts) * _repeats(row, "rows")
            check_markup(cells)
        return self.draft.table(rows)

    def _frame(self, frame: Element) -> str:
        """The children of a frame are forms of one thing, the best first."""
        alt = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
        for child in frame:
            name = local_name(child.tag)
            path = resolved("", child.get(_HREF, ""), self.package)
            if name == "image":
                return joined([self.package.picture(path, alt), self.text(child)])
            if name == "object" and f"{path}/content.xml" in self.package:
                return self._object(f"{path}/content.xml")
            if name == "object-ole" and path in self.package:
                self.package.budget.spend(members=1)
                if token := embedded_object(self.package.read(path), path, self.draft):
                    return token
            elif name == "plugin":
                self.draft.lose("audio and video clips")
            elif text := self.block(child):
                return text
        return ""

    def _object(self, path: str) -> str:
        """A chart, a formula or a document inside this one."""
        with self.package.budget:
            self.package.budget.spend(members=1)
            root = self.parse(path)
            if local_name(root.tag) == "math":
                return f"${root.findtext('.//{*}annotation') or ''.join(root.itertext())}$"
            titles = [self.text(title) for title in root.iterfind(".//{*}title")]
            content = joined([*titles, *map(self.text, root.findall(f"{OFFICE}body"))])
            is_chart = root.find(f"{OFFICE}body/{OFFICE}chart") is not None
            return labelled("Chart", content) if is_chart else content


def _rows(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag == f"{TABLE}table-row":
            yield child
        elif child.tag.endswith(("-rows", "-row-group")):
            yield from _rows(child)


def _repeats(element: Element, what: str) -> int:
    return min(int(element.get(f"{TABLE}number-{what}-repeated", 1)), _MAX_REPEATS)
