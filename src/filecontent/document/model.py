"""What every reader gives: plain, immutable, picklable values that say what is in a file.

Nothing here is Markdown. A reader may leave empty blocks in: the writer passes over them.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

from ..data.blob import Blob
from .losses import Loss
from .places import NOWHERE, Place

if TYPE_CHECKING:
    from ..messages.files import FileContent
    from .chunks import Chunk

Style = Literal[
    "raised", "lowered", "struck", "deleted", "hidden", "code", "math", "highlighted", "coloured"
]
"""The looks that change what a text says. "deleted" is by a tracked change; "math" is LaTeX."""
COLOUR_STYLES = ("highlighted", "coloured")


@dataclass(frozen=True, slots=True)
class Styled:
    style: Style
    text: Text
    colour: str = ""
    """Of "coloured" or "highlighted" text, in a plain word such as "red"."""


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
class Placed:
    """What all blocks have. A reader gives what only it knows, such as a box; `read` the rest."""

    place: Place = field(default=NOWHERE, kw_only=True, compare=False, repr=False)
    spelling: str | None = field(default=None, kw_only=True, compare=False, repr=False)
    """In a text file: its own characters for this block, up to the next. They are written as is."""

    def markdown(self) -> str:
        """This block alone, as a model would get it."""
        return Document.of([self]).markdown()  # type: ignore[list-item]


@dataclass(frozen=True, slots=True)
class Heading(Placed):
    level: int
    """From 1. The writer moves it down under a slide's or a sheet's own heading."""
    text: Text


@dataclass(frozen=True, slots=True)
class Paragraph(Placed):
    text: Text


@dataclass(frozen=True, slots=True)
class Verbatim(Placed):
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
class List(Placed):
    """Lists that follow one another are one, so a reader may give a list for each item."""

    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Cell:
    blocks: Blocks
    columns: int = 1
    rows: int = 1
    fill: str = ""
    """The colour that sets it apart from other cells, such as "light green"."""


@dataclass(frozen=True, slots=True)
class Table(Placed):
    """As in HTML, a row has no cell for a place that one from above or the left spans."""

    cells: tuple[tuple[Cell | str, ...], ...]

    def rows(self) -> list[list[str]]:
        """Lists of equal length, the header first."""
        from .tables import table_rows

        return table_rows(self)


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
class Grid(Placed):
    """A spreadsheet's cells, which may be millions."""

    lines: tuple[Lines, ...]
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()
    separator: str = ","

    def rows(self) -> list[list[str]]:
        """Lists of equal length, the header first. Empty rows are left out."""
        from .tables import grid_rows

        return grid_rows(self)


@dataclass(frozen=True, slots=True)
class Note(Placed):
    """What stands beside the running text. A "remark" is the reader's own, such as on a link."""

    kind: Literal["footnote", "endnote", "comment", "remark", "quotation", "attached message"]
    blocks: Blocks
    about: str = ""
    """A footnote's number, or the cell or the words that a comment is on."""
    author: str = ""


@dataclass(frozen=True, slots=True)
class Field(Placed):
    """Content under a label: "Subject", "Speaker notes", a form's field."""

    label: str
    blocks: Blocks
    is_margin: bool = False
    """A header, a footer or a credit: it is written once, and a scan that has one is a scan."""
    shown_on: tuple[tuple[int, ...], ...] = ()
    """For text from the layouts of slides: the slides that show each of its blocks."""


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
class Figure(Placed):
    """Something that text cannot carry. Equal pictures are shown once."""

    picture: Picture
    alt: str = ""
    label: str = ""
    """What the model and the report call it: "page 3". Without one, the writer numbers it."""
    is_page: bool = False
    """It is the content itself, such as a scanned page, and not an illustration beside text."""
    is_transcribed: bool = False
    """The text beside it has its words, as for a PDF page without raster pictures."""
    is_recognised: bool = False
    """OCR read it, and the blocks after it hold its text. A model gets those in its place."""
    source: Blob | None = field(default=None, compare=False, repr=False)
    """The file that holds the picture. `read` sets it."""

    def image(self) -> FileContent:
        """The picture as a PNG or JPEG file."""
        from ..convert.pictures import image_of

        return image_of(self)


@dataclass(frozen=True, slots=True)
class InnerFile(Placed):
    """An attachment or a member of an archive. Readers leave it unread, and `read` fills it in."""

    blob: Blob
    document: Document | None = None
    why_unread: str = ""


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
    """What is in a file: blocks in reading order, each with its place. Get one from `read`."""

    sections: tuple[Section, ...]
    lost: tuple[Loss, ...] = ()
    """What the file holds and its text does not. From `read`, that of its inner files too."""
    why: str = ""
    """What a report should say of how it was made, such as how frames were chosen."""

    @classmethod
    def of(cls, blocks: Iterable[Block], lost: Iterable[Loss] = ()) -> Document:
        """A document without pages or the like. `lost` is taken after `blocks` have been made."""
        return cls((Section(None, tuple(blocks)),), tuple(lost))

    @property
    def blocks(self) -> list[Block]:
        """In reading order. The blocks of an inner file that was read stand in its place."""
        found: list[Block] = []
        for block in (block for section in self.sections for block in section.blocks):
            inner = block.document if isinstance(block, InnerFile) else None
            found += inner.blocks if inner else [block]
        return found

    @property
    def tables(self) -> list[Table | Grid]:
        """Its tables and sheets, in reading order. Each gives its `rows()`."""
        from .walking import every_block

        return [block for block in every_block(self.blocks) if isinstance(block, Table | Grid)]

    def markdown(self) -> str:
        """All of its text, as `to_text` gives it."""
        from .markdown import whole_text

        return whole_text(self)

    def chunks(self, max_tokens: int = 512, *, overlap: int = 0) -> list[Chunk]:
        """Its text in pieces for an index, each with its headings and places. No word is lost.

        Args:
            max_tokens: What no chunk passes, by an estimate that holds for usual tokenizers.
            overlap: About how many tokens a chunk repeats of the one before it.
        """
        from .chunks import chunks_of

        return chunks_of(self, max_tokens, overlap)

    def to_dict(self) -> dict[str, Any]:
        """Its versioned JSON form, which `from_dict` reads."""
        from .json_form import to_dict

        return to_dict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Document:
        """The document that `to_dict` gave this for."""
        from .json_form import from_dict

        return from_dict(data)

    def __repr__(self) -> str:
        from .preview import summary

        return f"<Document {summary(self)}>"

    def _repr_html_(self) -> str:
        from .preview import html_of

        return html_of(self)


def plain(text: Text) -> Blocks:
    """A text where blocks are wanted."""
    return (Paragraph(text),)
