"""What every reader gives: plain, immutable, picklable values that say what is in a file.

Nothing here is Markdown. A reader may leave empty blocks in: the writer passes over them.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

from ..data.blob import Blob

Style = Literal["raised", "lowered", "struck", "deleted", "hidden", "code", "math"]
"""The looks that change what a text says. "deleted" is by a tracked change; "math" is LaTeX."""


@dataclass(frozen=True, slots=True)
class Styled:
    style: Style
    text: Text


@dataclass(frozen=True, slots=True)
class Link:
    text: Text
    target: str


@dataclass(frozen=True, slots=True)
class NoteMark:
    """Where the `Note` of the same kind is called, whose `about` is this number."""

    kind: Literal["footnote", "endnote"]
    number: str


Text: TypeAlias = "str | Styled | Link | NoteMark | tuple[Text, ...]"


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    """From 1. The writer moves it down under a slide's or a sheet's own heading."""
    text: Text


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: Text


@dataclass(frozen=True, slots=True)
class Verbatim:
    """Text whose lines and spaces matter."""

    text: str
    language: str | None = None
    """Set, if only to "", for code among other blocks; None for the whole of a text file."""


@dataclass(frozen=True, slots=True)
class Item:
    blocks: Blocks
    number: str | None = None
    """As the page shows it: "3.", "(iv)", or "" for no marker at all. None is a bullet."""
    depth: int = 0


@dataclass(frozen=True, slots=True)
class List:
    """Lists that follow one another are one, so a reader may give a list for each item."""

    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Cell:
    blocks: Blocks
    columns: int = 1
    rows: int = 1


@dataclass(frozen=True, slots=True)
class Table:
    """As in HTML, a row has no cell for a place that one from above or the left spans."""

    rows: tuple[tuple[Cell | str, ...], ...]


@dataclass(frozen=True, slots=True)
class Lines:
    """Rows as lines of CSV. One text for many takes a fraction of the memory of one for each."""

    CHARACTERS: ClassVar = 250_000
    """With this many, the text can be a part of the reading as it is."""

    indices: Sequence[int]
    """Counted from 0."""
    lengths: Sequence[int]
    text: str

    @classmethod
    def of(cls, indices: Iterable[int], lines: Sequence[str]) -> Lines:
        return cls(array("i", indices), array("i", map(len, lines)), "\n".join(lines))

    def __iter__(self) -> Iterator[tuple[int, str]]:
        start = 0
        for index, length in zip(self.indices, self.lengths, strict=True):
            yield index, self.text[start : start + length]
            start += length + 1


@dataclass(frozen=True, slots=True)
class Grid:
    """A spreadsheet's cells, which may be millions."""

    lines: tuple[Lines, ...]
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Note:
    """What stands beside the running text. A "remark" is the reader's own, such as on a link."""

    kind: Literal["footnote", "endnote", "comment", "remark", "quotation", "attached message"]
    blocks: Blocks
    about: str = ""
    """A footnote's number, or the cell or the words that a comment is on."""
    author: str = ""


@dataclass(frozen=True, slots=True)
class Field:
    """Content under a label: "Subject", "Speaker notes", a form's field."""

    label: str
    blocks: Blocks
    is_margin: bool = False
    """A header, a footer or a credit: it is written once, and a scan that has one is a scan."""


@dataclass(frozen=True, slots=True)
class Embedded:
    data: bytes
    name: str = ""

    def __repr__(self) -> str:
        return f"Embedded({len(self.data)} bytes, {self.name!r})"


@dataclass(frozen=True, slots=True)
class Zipped:
    """A member of the file, which is a ZIP."""

    path: str


@dataclass(frozen=True, slots=True)
class Page:
    """A page of a PDF or a TIFF, counted from 0. Any other image is its own first page."""

    index: int


Picture: TypeAlias = Embedded | Zipped | Page
"""How to get a picture from its file. Only a model with vision pays for getting it."""


@dataclass(frozen=True, slots=True)
class Figure:
    """Something that text cannot carry. Equal pictures are shown once."""

    picture: Picture
    alt: str = ""
    label: str = ""
    """What the model and the report call it: "page 3". Without one, the writer numbers it."""
    is_page: bool = False
    """It is the content itself, such as a scanned page, and not an illustration beside text."""
    is_transcribed: bool = False
    """The text beside it has its words, as for a PDF page without raster pictures."""


@dataclass(frozen=True, slots=True)
class InnerFile:
    """An attachment or a member of an archive, not yet read."""

    blob: Blob


Block: TypeAlias = (
    Heading | Paragraph | Verbatim | List | Table | Grid | Note | Field | Figure | InnerFile
)
Blocks: TypeAlias = tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class Location:
    kind: Literal["page", "slide", "sheet", "chapter", "time"]
    name: str
    """Its number, a sheet's name, or a time in a recording such as "12:30"."""
    is_hidden: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    location: Location | None
    blocks: Blocks


@dataclass(frozen=True, slots=True)
class Document:
    sections: tuple[Section, ...]
    lost: tuple[str, ...] = ()
    """What the file holds and the sections do not, each as a phrase: "frames 2 to 31"."""

    @classmethod
    def of(cls, blocks: Iterable[Block], lost: Iterable[str] = ()) -> Document:
        """A document without pages or the like. `lost` is taken after `blocks` have been made."""
        return cls((Section(None, tuple(blocks)),), tuple(lost))


def plain(text: Text) -> Blocks:
    """A text where blocks are wanted."""
    return (Paragraph(text),)
