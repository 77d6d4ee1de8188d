"""The text of OpenDocument files, which is marked up alike in documents, slides and sheets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from ...document.losses import Loss
from ...document.model import Block, Blocks, Cell, Note, NoteMark, plain
from ..budget import check_markup
from ..runs import BODY, Role, Runs, box, formula, remark, table
from . import package as packages
from .odf_styles import FILL, FILL_KIND, NAMESPACE, OUTLINE, Looks, Styles, shown
from .ole import embedded_object, locked
from .package import Package, local_name

DAMAGE = (*packages.DAMAGE, ParseError)
OFFICE, TEXT, TABLE, STYLE, DRAW, PRESENTATION = (
    NAMESPACE % name for name in ("office", "text", "table", "style", "drawing", "presentation")
)
_TABLE_STYLE = f"{TABLE}style-name"
_FORM = NAMESPACE % "form"
_HREF = "{http://www.w3.org/1999/xlink}href"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_NOT_CONTENT = {"forms", "tracked-changes", "notes", "title", "desc", "page-thumbnail"}
_MAX_LEVEL = 10
_MAX_REPEATS = 256


class OpenDocument:
    def __init__(self, package: Package, *, with_colours: bool = False) -> None:
        manifest = "META-INF/manifest.xml"
        listing = package.read(manifest) if manifest in package else b""
        if b"encryption-data" in listing:
            raise locked()
        if b'"styles.xml"' in listing and "styles.xml" not in package:
            what = "a part that it lists but does not hold (styles, headers, footers)"
            package.lost.append(Loss("damage", what))
        self.package = package
        self.notes: list[Note] = []
        """The footnotes of what has been read so far."""
        self._styles = Styles(with_colours)
        self._controls: dict[str | None, str] = {}
        self._heading_numbers: list[int] = []
        self._deletions: dict[str | None, list[Element]] = {}
        self._next_numbers: dict[str | None, int] = {}  # by the id and by the style of a list
        self._master_root = self.parse("styles.xml") if "styles.xml" in package else Element("")

    def parse(self, path: str) -> Element:
        """A member's tree, noting the styles and changes that bear on its text."""
        root = fromstring(self.package.markup(path))
        self._styles.note(root)
        for control in root.iterfind(f".//{_FORM}form/*"):
            self._controls[control.get(f"{_FORM}id") or control.get(_ID)] = _control_value(control)
        for region in root.iter(f"{TEXT}changed-region"):
            for deletion in region.findall(f"{TEXT}deletion"):
                paragraphs = [one for one in deletion if one.tag.startswith(TEXT)]
                self._deletions[region.get(f"{TEXT}id")] = paragraphs
        return root

    def master_pages(self) -> list[Element]:
        """Their children are the headers and footers."""
        self._styles.note(self._master_root)  # the content may use the same names
        return list(self._master_root.iter(f"{STYLE}master-page"))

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
            return self._paragraph(element, self._heading(element))
        if name == "list":
            return self._list(element, element.get(f"{TEXT}style-name"), ())
        if name == "control":
            return plain(self._controls.get(element.get(f"{DRAW}control"), ""))
        if name == "table":
            return self._table(element)
        if name == "frame":
            return self._frame(element)
        if name == "annotation":
            return (self.comment(element),)
        return () if name in _NOT_CONTENT or name.endswith("-blob") else self.blocks(element)

    def _heading(self, element: Element) -> Role:
        level = int(element.get(f"{TEXT}outline-level", 1))
        if not 0 < level <= _MAX_LEVEL or element.get(f"{TEXT}is-list-header") == "true":
            return Role(level)
        numbers = self._heading_numbers[:level]
        if len(numbers) == level:
            numbers[-1] += 1
        numbers += [self._styles.start(OUTLINE, depth) for depth in range(len(numbers), level)]
        self._heading_numbers = numbers
        return Role(level, number=self._styles.marker(OUTLINE, numbers))

    def _paragraph(self, element: Element, role: Role) -> Blocks:
        runs = Runs()
        self._add_inline(element, runs, {})
        return runs.blocks(role)

    def _add_inline(self, element: Element, runs: Runs, looks: Looks) -> None:
        if style := element.get(f"{TEXT}style-name"):
            family = "paragraph" if element.tag in (f"{TEXT}p", f"{TEXT}h") else "text"
            looks = looks | self._styles.looks(family, style)
        if text := element.text:
            runs.append(shown(text, looks))
        for child in element:
            name, first = local_name(child.tag), len(runs)
            if name == "s":
                runs.append(shown(" " * min(int(child.get(f"{TEXT}c", 1)), _MAX_REPEATS), looks))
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
                    self._add_inline(deleted, runs, {})
                runs.style(first, "deleted")
            elif name == "control":
                runs.append(self._controls.get(child.get(f"{DRAW}control"), ""))
            elif name == "fieldmark":
                runs.append(_field_value(child))
            elif name == "hidden-text" and child.get(f"{TEXT}is-hidden") == "true":
                runs.append(child.get(f"{TEXT}string-value") or child.text or "")
                runs.style(first, "hidden")
            elif not child.tag.startswith(TEXT):
                runs.asides += self._blocks(child)
            elif name not in ("page-number", "number"):
                self._add_inline(child, runs, looks)
                if name == "a" and not (target := child.get(_HREF, "#")).startswith("#"):
                    runs.link(first, target)
                elif name in ("p", "h"):  # in a deleted list or section
                    runs.append(" ")
            if child.tail:
                runs.append(shown(child.tail, looks))

    def _list(self, element: Element, style: str | None, outer: tuple[int, ...]) -> Iterator[Block]:
        """`outer` has the numbers of the items that it lies in."""
        depth, start = len(outer), self._styles.start(style, len(outer))
        continued = element.get(f"{TEXT}continue-list")
        continues = continued or element.get(f"{TEXT}continue-numbering") == "true"
        known = self._next_numbers
        number = (
            known.get(continued or style, known.get(style, start))
            if continues and not depth
            else start
        )
        for item in element:
            number = int(item.get(f"{TEXT}start-value", number))
            is_counted = item.tag != f"{TEXT}list-header"
            if len(item) and item[0].tag == f"{TEXT}list" and number > start:
                number -= 1  # it only goes on with the items under the one before
            numbers = *outer, number
            role = Role(
                depth=depth, number=self._styles.marker(style, numbers) if is_counted else ""
            )
            for child in item:
                if child.tag == f"{TEXT}list":
                    yield from self._list(child, child.get(f"{TEXT}style-name", style), numbers)
                elif child.tag == f"{TEXT}p":
                    yield from self._paragraph(child, role)
                    role = Role(depth=depth + 1, number="")
                elif child.tag == f"{TEXT}h" and role.number:
                    yield from self._paragraph(
                        child, self._heading(child)._replace(number=role.number)
                    )
                else:
                    yield from self._blocks(child)
            number += is_counted
        if not depth:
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
                    style = cell.get(_TABLE_STYLE) or row.get(f"{TABLE}default-cell-style-name")
                    fill = self.fill("table-cell", style)
                    fill = fill or self.fill("table-row", row.get(_TABLE_STYLE))
                    cells += [Cell(self.blocks(cell), *spans, fill)] * _repeats(cell, "columns")
            rows += [tuple(cells)] * _repeats(row, "rows")
            count += len(cells) * _repeats(row, "rows")
            check_markup(count)
        return table(rows, covered)

    def fill(self, family: str, style: str | None) -> str:
        looks = self._styles.looks(family, style or "")
        return looks.get(FILL, "") if looks.get(FILL_KIND, "solid") == "solid" else ""

    def _frame(self, frame: Element) -> Blocks:
        """The children of a frame are forms of one thing, the best first."""
        package = self.package
        alt = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
        for child in frame:
            name = local_name(child.tag)
            path = package.resolved("", child.get(_HREF, ""))
            if name == "image":
                return package.picture(path, alt) + package.picture_text(path) + self.blocks(child)
            if name == "object" and f"{path}/content.xml" in package:
                return self._object(f"{path}/content.xml")
            if name == "object-ole" and path in package:
                package.budget.spend(members=1)
                if blocks := embedded_object(package.read(path), path, package.lost):
                    return blocks
            elif name == "plugin":
                package.lost.append(Loss("sound", "audio and video clips"))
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


def _control_value(control: Element) -> str:
    stated = {local_name(name): value for name, value in control.attrib.items()}
    if local_name(control.tag) not in ("checkbox", "radio"):
        return "" if local_name(control.tag) == "password" else stated.get("current-value", "")
    state = stated.get("current-state") or stated.get("current-selected")
    return f"{box(state in ('checked', 'true'))} {stated.get('label', '')}"


def _field_value(field: Element) -> str:
    """The state of a check box or a drop-down list that came from Word."""
    stated = [{local_name(name): value for name, value in one.attrib.items()} for one in field]
    values = {one.get("name"): one.get("value", "") for one in stated}
    if any(value.endswith("FORMCHECKBOX") for value in field.attrib.values()):
        return box(values.get("Checkbox_Checked") == "true")
    entries = [one.get("value", "") for one in stated if one.get("name") == "Dropdown_ListEntry"]
    picked = int(values.get("Dropdown_Selected") or 0)
    return "".join(entries[picked : picked + 1])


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
