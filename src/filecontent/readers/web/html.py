"""HTML: all the text that a reader sees, with its tables, links and inline pictures."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from html.entities import html5
from urllib.parse import unquote_to_bytes

import pybase64
from lxml import etree
from lxml.etree import Element

from ...data.blob import Blob
from ...document.decoration import without_decoration
from ...document.inline import line
from ...document.losses import Loss
from ...document.model import (
    Block,
    Blocks,
    Cell,
    Document,
    Embedded,
    Field,
    Figure,
    Link,
    Note,
    Paragraph,
    Style,
    Table,
    Verbatim,
    plain,
)
from ...errors import DamagedFileError
from ..budget import Budget, check_markup
from ..runs import (
    BODY,
    Role,
    Runs,
    box,
    coloured,
    described,
    formula,
    in_font,
    missing_picture,
    spelled_number,
    styled,
)
from ..text import plain_text
from . import css, icons, paints

FindPicture = Callable[[str, str], Figure | None]
"""Given an image's address and alt text, its figure if the image travels with the page."""

_DECLARED_CHARSET = re.compile(
    rb"""(?i)<(?:meta[^>]*?charset|\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w-]+)"""
)
_DOCUMENT_END = re.compile(r"(?i)</(?:body|html)\s*>")
_FORMATTING_TAG = re.compile(r"(?i)</?(?:b|big|center|div|em|font|i|small|span|strong|u)\b[^<>]*>")
_NOT_SHOWN = {"script", "style", "template", "annotation", "rp"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3"),
    *("h4", "h5", "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "td", "th", "title", "tr", "ul"),
}
_SET_APART = {"button", "label", "option", "rt", "text", "textarea"}
_STYLES: dict[str, Style] = {"sup": "raised", "sub": "lowered"}
_STYLES |= dict.fromkeys(("del", "s", "strike"), "struck")
_INNERMOST_FIRST: tuple[Style, ...] = ("raised", "lowered", "struck", "hidden")
_FORMULAS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{0}^{{{1}}}"),
    **dict.fromkeys(("msub", "munder"), "{0}_{{{1}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{0}_{{{1}}}^{{{2}}}"),
}
_NAVIGATION = etree.XPath("//@role[. = 'navigation']/..")
_MAX_LIST_DEPTH = 8
_MAX_TABLE_DEPTH = 32  # deeper ones were never closed, and their cells become paragraphs
_SOURCE = 'for its source, state mime_type="text/plain" or --type text/plain'
# lxml's wheels for Windows have an older libxml2, with HTML 4's references and no limit on depth.
_KNOWS_HTML5 = etree.LIBXML_VERSION >= (2, 14)
_MAX_DEPTH = 2048
_REFERENCE = re.compile(r"&(?:#[0-9]{1,32};?|#[xX][0-9a-fA-F]{1,32};?|[A-Za-z0-9]{1,32};?)")
_REST_OF_TAG = re.compile(r"[^<>]{0,2048}+>")


def read(blob: Blob, budget: Budget) -> Document:
    markup, lost = decode(blob.payload.data, blob.charset)
    if "<?php" in markup or "<?=" in markup:
        lost.append(Loss("code", f"its PHP code ({_SOURCE})"))
    return Document.of(blocks(markup, lost, is_file=True, is_page=True), lost)


def decode(data: bytes, charset: str | None = None) -> tuple[str, list[Loss]]:
    """As `text.decode`, heeding the encoding that the page declares."""
    declared = _DECLARED_CHARSET.search(data, 0, 8192)
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    if not charset and declared and not declared[1].lower().startswith(b"utf-16"):
        charset = declared[1].decode()
    return plain_text.decode(data, charset)


def blocks(
    markup: str,
    lost: list[Loss],
    find_picture: FindPicture | None = None,
    find_sheet: css.FindSheet | None = None,
    *,
    is_file: bool = False,
    is_page: bool = False,
) -> Blocks:
    """`is_file` is false for markup within another file, whose source cannot be asked for.

    A web page (`is_page`), unlike a letter or a chapter, has its navigation put after its content.
    """
    check_markup(markup.count("<"))
    root = _parse(markup)
    if root is None:
        return ()
    scripts = [len(script.text or "") for script in root.iter("script")]
    if scripts and is_file and (2 * sum(scripts) > len(markup) or not _has_text(root)):
        lost.append(Loss("code", f"its scripts, and whatever they would show ({_SOURCE})"))
    elif scripts and not _has_text(root):
        lost.append(Loss("code", "whatever its scripts would show"))
    page = _Page(lost, find_picture, css.cascade(root, lost, find_sheet))
    page.menus = _menus(root) if is_page else set()
    content = page.content(root)
    if page.has_colours:
        content = without_decoration(Document.of(content)).sections[0].blocks
    return (*content, Field("Navigation", tuple(page.navigation))) if page.navigation else content


def _menus(root: Element) -> set[Element]:
    """One that was never closed holds the content too."""
    menus = {*root.iter("nav"), *_NAVIGATION(root)}
    for content in root.iter("main", "article") if menus else ():
        menus.difference_update(content.iterancestors())
    return menus


def _has_text(root: Element) -> bool:
    unseen = {*_NOT_SHOWN, "noscript", "title"}
    return any(
        (item.tail or "").strip() or (item.tag not in unseen and (item.text or "").strip())
        for item in root.iter()
    )


def _parse(html: str) -> Element | None:
    html = _DOCUMENT_END.sub("", html)  # browsers show what follows; libxml2 would drop it
    if not _KNOWS_HTML5:
        html = _REFERENCE.sub(_by_number, html)
    for _ in range(2):
        parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
        )
        root: Element | None = etree.fromstring(html.encode(), parser)
        if not parser.error_log.filter_from_fatals() and (_KNOWS_HTML5 or not _is_too_deep(root)):
            return root
        # Old pages never close these tags, and so nest deeper than libxml2 goes.
        html = _FORMATTING_TAG.sub(lambda tag: "<br>" * ("div" in tag[0][:5].lower()), html)
    raise DamagedFileError("its tags are nested too deeply to be read")


def _by_number(reference: re.Match[str]) -> str:
    """What HTML5 takes a character reference for, spelled so that any parser agrees."""
    written, page, end = reference[0], reference.string, reference.end()
    is_open = written[-1] != ";" and page.startswith("=", end)
    if (
        written[1] != "#"
        and (is_open or written[1:] not in html5)
        and _REST_OF_TAG.match(page, end)
    ):
        return written  # as in href="?a=1&copy=2"
    meant = unescape(written)
    return written if meant == written else "".join(f"&#{ord(one)};" for one in meant)


def _is_too_deep(root: Element | None) -> bool:
    level = [] if root is None else [root]
    for _ in range(_MAX_DEPTH):
        if not (level := [child for parent in level for child in parent]):
            return False
    return True


@dataclass
class _List:
    form: str | None = None
    """None for bullets."""
    number: int = 1
    step: int = 1


class _Page:
    def __init__(
        self,
        lost: list[Loss],
        find_picture: FindPicture | None,
        declared: dict[Element, css.Declared],
    ) -> None:
        self.menus: set[Element] = set()
        self.navigation: list[Block] = []
        self._declared = declared
        self._shapes: dict[bytes, int] = {}
        self.has_colours = False
        self._paint = paints.Paint()
        self._font = ""
        self._lost = lost
        self._find_picture = find_picture
        self._blocks: list[Block] = []
        self._runs = Runs()
        self._last_character = " "
        self._role = BODY  # of the next paragraph that has text
        self._styles: list[Style] = []
        self._tables: list[list[list[Cell]]] = []
        self._lists: list[_List] = []
        self._preformatted = 0

    def content(self, element: Element) -> Blocks:
        outer, self._blocks = self._blocks, []
        self._add_children(element)
        self._end_paragraph()
        inner, self._blocks = self._blocks, outer
        return tuple(inner)

    def _add_children(self, element: Element) -> None:
        declared = self._declared.get(element)
        if declared and (sign := declared.get("before")):
            self._add_words(f"{sign} ")
        if words := element.text:
            self._add_words(words)
        for child in element:
            tag = str(child.tag)
            outer = self._styles, self._font, self._paint
            if tag in paints.TAGS or child in self._declared:
                looks = self._declared.get(child, {})
                self._paint = self._paint.within(child, looks, is_inline=tag not in _BLOCKS)
            if (
                tag in _STYLES
                or tag == "font"
                or child in self._declared
                or child.get("hidden") is not None
            ):
                self._take_looks(tag, child)
            if child in self.menus:
                self._end_paragraph()
                self._paint = paints.THEME
                self.navigation += self.content(child)
            elif tag in _BLOCKS:
                self._end_paragraph()
                self._add_block(tag, child)
                self._end_paragraph()
                self._role = BODY
            elif tag not in _NOT_SHOWN or "shadowrootmode" in child.attrib:
                self._add_inline(tag, child)
            self._styles, self._font, self._paint = outer
            if words := child.tail:
                self._add_words(words)
        if declared and (sign := declared.get("after")):
            self._add_words(f" {sign}")

    def _take_looks(self, tag: str, element: Element) -> None:
        declared = self._declared.get(element, {})
        own = css.styles(element, declared, is_inline=tag not in _BLOCKS)
        styles = {*self._styles, *own, _STYLES.get(tag)}
        self._styles = [style for style in _INNERMOST_FIRST if style in styles]
        self._font = declared.get("font-family") or element.get("face") or self._font

    def _add_words(self, words: str) -> None:
        if not self._preformatted:
            before = " " * (words[0].isspace() and not self._last_character.isspace())
            collapsed = " ".join(words.split())
            words = before + (collapsed and collapsed + " " * words[-1].isspace())
            if not words:
                return
        if self._font:
            words = in_font(words, self._font)
        if not self._styles:
            self._runs.append(words)
        elif self._preformatted:  # which has no styles, yet 10² must not become 102
            self._runs.append(
                words.replace(words.strip(), line(styled(words.strip(), self._styles)))
            )
        else:
            is_citation = "[" in words or self._last_character == "["  # [1] is clear as it is
            styles = (one for one in self._styles if one in ("struck", "hidden") or not is_citation)
            self._runs.append(styled(words, styles))
        ink, highlight, *_ = self._paint
        if (ink or highlight) and not self._preformatted:
            self._runs[-1], self.has_colours = coloured(self._runs[-1], ink, highlight), True
        self._last_character = words[-1]

    def _add_inline(self, tag: str, element: Element) -> None:
        if tag == "a":
            self._add_link(element)
        elif tag == "math":
            self._runs.append(formula(element.get("alttext") or _latex(element)))
            self._last_character = "$"
        elif tag in icons.TAGS and (icon := self._icon(element)):
            self._add_words(f" {icon} ")
        elif tag in _SET_APART:
            self._add_words(" ")
            self._add_children(element)
            self._add_words(" (selected) " if "selected" in element.attrib else " ")
        else:
            if tag == "br":
                self._runs.append("\n")
                self._last_character = "\n"
            elif tag in ("img", "image"):
                self._runs.asides += self._image(element)
            elif tag == "input":
                self._add_field(element)
            elif tag in ("iframe", "frame"):
                self._add_frame(element)
            self._add_children(element)

    def _icon(self, element: Element) -> str:
        """Nothing for an ornament, or for what is no icon."""
        if not element.attrib and element.tag != "svg":
            return ""
        if icons.is_spelled(element) and icons.label(element):
            return f"{element.text or ''} [icon: {icons.label(element)}]"
        if not icons.is_wordless(element) or self._declared.get(element, {}).keys() & css.SIDES:
            return ""
        is_told = icons.is_drawn(element) and element.get("aria-hidden") != "true"
        label = icons.label(element) if is_told else ""
        return f"[icon: {label}]" if label else icons.sign(element)

    def _cell(self, cell: Element) -> Blocks:
        """An icon that is all of a cell is its value, even if it has no label."""
        content = self.content(cell)
        if any(not isinstance(one, Paragraph) or line(one.text).strip() for one in content):
            return content
        inside = list(cell.iter())
        name = next(filter(None, (*map(icons.label, inside), *map(icons.name, inside))), "")
        dots = (self._declared.get(one, {}).get("background") for one in inside[1:])
        name = name or next(filter(None, map(paints.name, filter(None, dots))), "")
        if name:
            return plain(f"[icon: {name}]")
        drawn = next(cell.iter("svg"), None)
        if drawn is None:
            drawn = next((one for one in inside[1:] if icons.is_classed(one)), None)
        if drawn is None:
            return content
        number = self._shapes.setdefault(icons.shape(drawn), len(self._shapes) + 1)
        self._lost.append(Loss("pictures", "what the unlabelled icons in its tables show"))
        return plain(f"[unlabelled icon {number}]")

    def _add_field(self, field: Element) -> None:
        """Pages hide a box to draw a finer one, and its value is in no symbol font."""
        outer = self._styles, self._font
        if field.get("type", "").lower() in ("checkbox", "radio"):
            self._styles = []
        self._font = ""
        self._add_words(f" {_shown_value(field)} ")
        self._styles, self._font = outer

    def _add_link(self, element: Element) -> None:
        runs, first = self._runs, len(self._runs)
        self._add_children(element)
        target = element.get("href", "").strip()
        if not target or target.lower().startswith(("#", "javascript:", "data:")):
            return
        first = first if runs is self._runs else 0  # a block inside it has ended the paragraph
        if self._preformatted:
            self._runs.asides.append(Role(depth=0).block(Link(tuple(self._runs[first:]), target)))
        else:
            self._runs.link(first, target)

    def _add_block(self, tag: str, element: Element) -> None:
        if tag in ("ol", "ul"):
            form = css.list_form(element, self._declared.get(element, {}))
            is_reversed = "reversed" in element.attrib
            start = _number(element, "start", len(element.findall("li")) if is_reversed else 1)
            self._lists.append(
                _List(form or ("1" if tag == "ol" else None), start, -1 if is_reversed else 1)
            )
            self._add_children(element)
            self._lists.pop()
        elif tag == "blockquote":
            quoted = self.content(element)
            self._blocks.append(Note("quotation", quoted))
        elif tag == "pre":
            self._preformatted += 1
            self._add_children(element)
            self._end_paragraph()
            self._preformatted -= 1
        elif tag == "table":
            self._tables.append([[]])
            self._add_children(element)  # a caption, or other text between cells, goes before it
            self._end_paragraph()
            self._blocks.append(Table(tuple(map(tuple, self._tables.pop()))))
        elif tag in ("td", "th") and 0 < len(self._tables) <= _MAX_TABLE_DEPTH:
            spans = _number(element, "colspan", 1), _number(element, "rowspan", 1)
            fill = self._paint.fill if self._paint.fill and _holds_data(element) else ""
            self.has_colours |= bool(fill)
            cell = Cell(self._cell(element), *spans, fill)
            self._tables[-1][-1].append(cell)
        else:
            if tag == "li":
                self._role = self._next_item(element)
            elif tag[0] == "h" and tag[1].isdigit():
                self._role = self._role._replace(heading=int(tag[1]))
            self._add_children(element)
            if tag == "tr" and self._tables:
                self._tables[-1].append([])

    def _next_item(self, item: Element) -> Role:
        lists = self._lists or [_List()]
        depth, current = min(len(lists) - 1, _MAX_LIST_DEPTH), lists[-1]
        number = _number(item, "value", current.number)
        current.number = number + current.step
        form = css.list_form(item, self._declared.get(item, {})) or current.form
        return Role(depth=depth, number=form and f"{spelled_number(number, form)}.")

    def _end_paragraph(self) -> None:
        runs = self._runs
        if not (runs or runs.asides):
            return
        if self._preformatted:
            code = "".join(run if isinstance(run, str) else line(run) for run in runs)
            self._blocks += Verbatim(code, ""), *runs.asides
        else:
            self._blocks += runs.blocks(self._role)
        if any(run != "\n" for run in runs):
            self._role = BODY
        self._runs, self._last_character = Runs(), " "

    def _add_frame(self, frame: Element) -> None:
        if page := frame.get("srcdoc"):
            self._end_paragraph()
            self._blocks += blocks(page, self._lost, self._find_picture)
        elif frame.get("src"):
            self._lost.append(Loss("files", "pages that it shows in frames but does not hold"))

    def _image(self, image: Element) -> Blocks:
        address = (image.get("src") or image.get("xlink:href") or image.get("href") or "").strip()
        alt = image.get("alt") or icons.label(image)
        if address[:5].lower() != "data:":
            if figure := self._find_picture and self._find_picture(address, alt):
                return (figure,)
            return missing_picture(alt, self._lost) if address else described(alt)
        header, _, content = address.partition(",")
        data = unquote_to_bytes(content)
        if header.lower().endswith(";base64"):
            try:
                data = pybase64.b64decode(data + b"==")
            except ValueError:
                self._lost.append(Loss("damage", "a damaged picture"))
                return described(alt)
        return (Figure(Embedded(data), alt),)


def _holds_data(cell: Element) -> bool:
    """Newsletters and old pages are laid out with tables, whose fills are their design."""
    table = next(cell.iterancestors("table"), cell)
    is_box = next(cell.iter("table", "img", "h1", "h2", "h3"), None) is not None
    return not is_box and table.get("role") not in ("presentation", "none")


def _latex(element: Element) -> str:
    """MathML on one line. Its text alone would turn a half into 12."""
    tag = str(element.tag)
    parts = [_latex(child) for child in element if not str(child.tag).startswith("annotation")]
    if tag in _FORMULAS:
        return _FORMULAS[tag].format(*parts, "", "", "")
    inside = (element.text or "").strip() + {"mtable": r" \\ ", "mtr": " & "}.get(tag, "").join(
        parts
    )
    return rf"\sqrt{{{inside}}}" if tag == "msqrt" else inside


def _shown_value(field: Element) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return box("checked" in field.attrib)
    return "" if kind in ("hidden", "password") else field.get("value", "")


def _number(element: Element, attribute: str, default: int) -> int:
    stated = element.get(attribute, "").strip()
    return int(stated[:9]) if stated.isdecimal() else default
