"""XPS and OpenXPS: fixed pages of placed glyphs, which are laid out as a PDF's are."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from lxml.etree import Element
from PIL import ImageFont

from ...data.blob import Blob
from ...document.layout.page import laid_out
from ...document.layout.words import Rule, Word, place_at
from ...document.losses import Loss
from ...document.model import Document, Figure, Location, Section
from ...document.places import NOWHERE, Place
from ..budget import Budget
from ..damage import damage
from ..office.package import DAMAGE, Member, Package

_Font: TypeAlias = ImageFont.FreeTypeFont | None
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_CLUSTER = re.compile(r"\((\d+)(?::(\d+))?\)")
_EM = 100  # the unit of the advances that a page states
_POINTS = 72 / 96
_LETTER = 816, 1056  # for a page that does not state its size


class _Matrix(NamedTuple):
    xx: float = 1
    xy: float = 0
    yx: float = 0
    yy: float = 1
    dx: float = 0
    dy: float = 0

    def at(self, x: float, y: float) -> tuple[float, float]:
        return x * self.xx + y * self.yx + self.dx, x * self.xy + y * self.yy + self.dy


@damage(*DAMAGE, of="an XPS document")
def read(blob: Blob, budget: Budget) -> Document:
    package = Package(blob.payload.data, budget)
    fonts: dict[str, _Font] = {}
    drawn, sizes, figures = [], [], []
    for number, path in enumerate(_page_paths(package), 1):
        page = _Page(package, path, number, fonts)
        words = page.words()
        drawn.append((words, list(page.rules())))
        sizes.append(page.size)
        figures.append(tuple(page.figures(is_page=not words)))
    sections = (
        Section(Location("page", str(at + 1)), layout.blocks + figures[at])
        for at, layout in enumerate(laid_out(drawn, sizes))
    )
    return Document(tuple(sections), tuple(package.lost))


def _page_paths(package: Package) -> Iterator[str]:
    def sources(path: str) -> Iterator[str]:
        listed = (entry.get("Source") for entry in package.xml(path))
        return (package.resolved(path, source) for source in listed if source)

    for document in sources(Member(package, "").related("fixedrepresentation")[0].path):
        yield from sources(document)


class _Page:
    def __init__(self, package: Package, path: str, number: int, fonts: dict[str, _Font]) -> None:
        self._place = Place(page=number)
        self._package, self._path, self._fonts = package, path, fonts
        self._root = package.xml(path)
        width, height = (float(self._root.get(key, 0)) for key in ("Width", "Height"))
        self.size = (width or _LETTER[0]) * _POINTS, (height or _LETTER[1]) * _POINTS

    def words(self) -> list[Word]:
        words: list[Word] = []
        ends_in_space = True
        for run in self._root.iter("{*}Glyphs"):
            text = run.get("UnicodeString", "").removeprefix("{}")
            if not text and run.get("Indices"):
                what = "text whose glyphs stand for no characters"
                self._package.lost.append(Loss("characters", what, self._place))
            for at, word in enumerate(self._words(run, text)):
                may_join = not (at or ends_in_space or text[0].isspace())
                words.append(word._replace(is_joined=may_join and _touches(words[-1], word)))
            ends_in_space = not text.strip() or text[-1].isspace()
        return words

    def _words(self, run: Element, text: str) -> Iterator[Word]:
        font = self._font(run.get("FontUri", ""))
        em, x, y = (float(run.attrib[key]) for key in ("FontRenderingEmSize", "OriginX", "OriginY"))
        step = -em / _EM if int(run.get("BidiLevel", 0)) % 2 else em / _EM
        natural = [font.getlength(one) if font else _EM / 2 for one in text]
        advances = _advances(run.get("Indices", ""), natural)
        starts = [0, *accumulate(advances)]
        is_bold = "Bold" in f"{run.get('StyleSimulations')} {font and font.getname()[1]}"
        matrices = _matrices(run)
        for start, end in _word_spans(text, natural, advances):
            width = starts[end - 1] + min(advances[end - 1], natural[end - 1] or _EM)
            left, top = _placed(matrices, x + starts[start] * step, y - 0.8 * em)
            right, bottom = _placed(matrices, x + width * step, y + 0.2 * em)
            size = math.dist(_placed(matrices, 0, 0), _placed(matrices, 0, em))
            box = min(left, right), min(top, bottom), max(left, right), max(top, bottom)
            yield Word(text[start:end], *box, size, is_bold)

    def _font(self, reference: str) -> _Font:
        path = self._package.resolved(self._path, reference.partition("#")[0])
        if path not in self._fonts:
            self._fonts[path] = _font(self._package, path) if path in self._package else None
        return self._fonts[path]

    def rules(self) -> Iterator[Rule]:
        for path in self._root.iter("{*}Path"):
            matrices = _matrices(path)
            for outline in _outlines(path.get("Data", "")):
                xs, ys = zip(*(_placed(matrices, *point) for point in outline), strict=True)
                left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
                if min(right - left, bottom - top) <= 3:
                    yield Rule(left, top, right, bottom)
                elif path.get("Stroke") and len({*xs}) == len({*ys}) == 2:
                    yield from (Rule(left, y, right, y) for y in (top, bottom))
                    yield from (Rule(x, top, x, bottom) for x in (left, right))

    def figures(self, *, is_page: bool) -> Iterator[Figure]:
        for brush in self._root.iter("{*}ImageBrush"):
            source = brush.get("ImageSource", "")
            if source.startswith("{ColorConvertedBitmap"):
                source = source.split()[1]
            if figure := self._package.figure(self._package.resolved(self._path, source)):
                yield Figure(figure.picture, is_page=is_page, place=self._place_of(brush))
            else:
                what = "a picture that it lists but does not hold"
                self._package.lost.append(Loss("pictures", what, self._place))

    def _place_of(self, brush: Element) -> Place:
        """A brush paints its viewport, in the coordinates of the path that it fills."""
        if len(viewport := _numbers(brush.get("Viewport", ""))) != 4:
            return NOWHERE
        x, y, across, down = viewport
        matrices, (width, height) = _matrices(brush), self.size
        corners = (_placed(matrices, u, v) for u in (x, x + across) for v in (y, y + down))
        xs, ys = zip(*corners, strict=True)
        return place_at((min(xs) / width, min(ys) / height, max(xs) / width, max(ys) / height))


def _font(package: Package, path: str) -> _Font:
    data = bytearray(package.read(path))
    if path.lower().endswith(".odttf"):  # its start is scrambled with the GUID that names it
        key = bytes.fromhex(path[-42:-6].replace("-", ""))[::-1]
        data[:32] = (byte ^ mask for byte, mask in zip(data, key * 2, strict=False))
    try:
        return ImageFont.truetype(BytesIO(data), _EM, layout_engine=ImageFont.Layout.BASIC)
    except OSError:  # a font serves only to measure, so the text is whole without it
        return None


def _advances(indices: str, natural: list[float]) -> list[float]:
    """Each character's. A glyph is "(characters:glyphs)index,advance", all of it optional."""
    advances, at = list(natural), 0
    glyphs = iter(indices.split(";"))
    for glyph in glyphs:
        cluster = _CLUSTER.match(glyph)
        characters, count = (int(cluster[1]), int(cluster[2] or 1)) if cluster else (1, 1)
        together = [glyph, *(one for _, one in zip(range(count - 1), glyphs, strict=False))]
        stated = [float(advance) for one in together for advance in one.split(",")[1:2] if advance]
        for index in range(at, min(at + characters, len(advances))) if stated else ():
            advances[index] = sum(stated) / characters
        at += characters
    return advances


def _word_spans(
    text: str, natural: list[float], advances: list[float]
) -> Iterator[tuple[int, int]]:
    """Words end at spaces, and at the long advances by which one run crosses a table's cells."""
    for word in re.finditer(r"\S+", text):
        start = word.start()
        for at in range(start, word.end()):
            if at + 1 == word.end() or advances[at] > max(natural[at], _EM / 2) + _EM * 0.55:
                yield start, at + 1
                start = at + 1


def _touches(last: Word, word: Word) -> bool:
    return abs(word.left - last.right) < word.size / 6 and abs(word.top - last.top) < word.size / 2


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _matrices(element: Element) -> list[_Matrix]:
    """Its own transform and those of the canvases around it, the innermost first."""
    found = []
    for holder in (element, *element.iterancestors()):
        stated = holder.get("RenderTransform") or holder.get("Transform", "")
        if len(holder) and (inner := holder[0].find("{*}MatrixTransform")) is not None:
            is_own = str(holder[0].tag).endswith((".RenderTransform", "Brush.Transform"))
            stated = inner.get("Matrix", "") if is_own else stated
        if len(numbers := _numbers(stated)) == len(_Matrix._fields):
            found.append(_Matrix(*numbers))
    return found


def _placed(matrices: list[_Matrix], x: float, y: float) -> tuple[float, float]:
    for matrix in matrices:
        x, y = matrix.at(x, y)
    return x * _POINTS, y * _POINTS


def _outlines(data: str) -> Iterator[list[tuple[float, float]]]:
    """The corners of each figure of a path that has only straight lines."""
    if re.search("[ACQSacqs{]", data):
        return
    x = y = 0.0
    corners: list[tuple[float, float]] = []
    for command, arguments in re.findall(r"([MLHVmlhv])([^MLHVZmlhvz]*)", data):
        if command in "Mm" and corners:
            yield corners
            corners = []
        numbers = iter(_numbers(arguments))
        for number in numbers:
            from_x, from_y = (x, y) if command.islower() else (0, 0)
            if command in "Vv":
                y = from_y + number
            else:
                x, y = from_x + number, y if command in "Hh" else from_y + next(numbers, 0)
            corners.append((x, y))
    if corners:
        yield corners
