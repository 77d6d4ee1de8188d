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
"""The styles that come with a colour."""


@dataclass(frozen=True, slots=True)
class Styled:
    """Text with a look that changes its meaning, such as a struck price."""

    style: Style
    """The look, such as "struck" or "raised"."""
    text: Text
    """The text that has this look."""
    colour: str = ""
    """Of "coloured" or "highlighted" text, in a plain word such as "red"."""


@dataclass(frozen=True, slots=True)
class Link:
    """Text that links to an address."""

    text: Text
    """The words that the reader sees."""
    target: str
    """The address that the link leads to."""


@dataclass(frozen=True, slots=True)
class NoteMark:
    """Where the `Note` of the same kind is called, whose `about` is this number."""

    kind: Literal["footnote", "endnote"]
    """Whether the mark calls a footnote or an endnote."""
    number: str
    """The note's number, as the text shows it."""


Text: TypeAlias = "str | Styled | Link | NoteMark | tuple[Text, ...]"
"""Running text: a string, a styled piece, a link, a note's mark, or a tuple of these."""


@dataclass(frozen=True, slots=True)
class Placed:
    """The base of all blocks. Each has a `place` and can give its own `markdown()`."""

    place: Place = field(default=NOWHERE, kw_only=True, compare=False, repr=False)
    """Where the block is. A reader gives what only it knows, such as a box; `read` the rest."""
    spelling: str | None = field(default=None, kw_only=True, compare=False, repr=False)
    """In a text file: its own characters for this block, up to the next. They are written as is."""

    def markdown(self) -> str:
        """This block alone, as a model would get it."""
        return Document.of([self]).markdown()  # type: ignore[list-item]


@dataclass(frozen=True, slots=True)
class Heading(Placed):
    """The title of a document or of a part of it."""

    level: int
    """From 1. The writer moves it down under a slide's or a sheet's own heading."""
    text: Text
    """The heading's words."""


@dataclass(frozen=True, slots=True)
class Paragraph(Placed):
    """A paragraph of running text."""

    text: Text
    """The paragraph's words, with their styles and links."""


@dataclass(frozen=True, slots=True)
class Verbatim(Placed):
    """Text whose lines and spaces matter."""

    text: str
    """The text, with its line ends and spaces."""
    language: str | None = None
    """Set, if only to "", for code among other blocks; None for the whole of a text file."""


@dataclass(frozen=True, slots=True)
class Item:
    """One entry of a `List`."""

    blocks: Blocks
    """The entry's content."""
    number: str | None = None
    """As the page shows it: "3.", "(iv)", or "" for no marker at all. None is a bullet."""
    depth: int = 0
    """How deeply the entry is nested. The outermost level is 0."""


@dataclass(frozen=True, slots=True)
class List(Placed):
    """A bulleted or numbered list.

    Lists that follow one another are one, so a reader may give a list for each item.
    """

    items: tuple[Item, ...]
    """The entries, in order."""


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell of a `Table` that holds blocks, spans several places or has a colour."""

    blocks: Blocks
    """The cell's content."""
    columns: int = 1
    """How many columns the cell spans."""
    rows: int = 1
    """How many rows the cell spans."""
    fill: str = ""
    """The colour that sets it apart from other cells, such as "light green"."""


@dataclass(frozen=True, slots=True)
class Table(Placed):
    """A table in a document. `rows()` gives its content as plain strings."""

    cells: tuple[tuple[Cell | str, ...], ...]
    """The rows. As in HTML, a row has no cell for a place that another cell spans."""

    def rows(self) -> list[list[str]]:
        """Returns the rows as lists of equal length, with the header first."""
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
    """How many characters of `text` each row takes."""
    text: str
    """The rows, joined by line ends."""

    @classmethod
    def of(cls, indices: Iterable[int], lines: Sequence[str]) -> Lines:
        """Packs these lines of CSV, each with the index of its row."""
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
    """The rows in compact form. Use `rows()` to get their cells."""
    hidden_rows: frozenset[int] = frozenset()
    """The rows that the sheet hides, counted from 0."""
    hidden_columns: tuple[str, ...] = ()
    """The letters of the columns that the sheet hides."""
    merged: tuple[str, ...] = ()
    """The ranges of merged cells, such as "A1:C1"."""
    separator: str = ","
    """The character between the cells in `lines`."""

    def rows(self) -> list[list[str]]:
        """Returns the rows that are not empty as lists of equal length, with the header first."""
        from .tables import grid_rows

        return grid_rows(self)


@dataclass(frozen=True, slots=True)
class Note(Placed):
    """What stands beside the running text. A "remark" is the reader's own, such as on a link."""

    kind: Literal["footnote", "endnote", "comment", "remark", "quotation", "attached message"]
    """The sort of note, such as "footnote" or "comment"."""
    blocks: Blocks
    """The note's content."""
    about: str = ""
    """A footnote's number, or the cell or the words that a comment is on."""
    author: str = ""
    """Who wrote the note, if the file says."""


@dataclass(frozen=True, slots=True)
class Field(Placed):
    """Content under a label: "Subject", "Speaker notes", a form's field."""

    label: str
    """The label, such as "Subject"."""
    blocks: Blocks
    """The content under the label."""
    is_margin: bool = False
    """A header, a footer or a credit: it is written once, and a scan that has one is a scan."""
    shown_on: tuple[tuple[int, ...], ...] = ()
    """For text from the layouts of slides: the slides that show each of its blocks."""


@dataclass(frozen=True, slots=True)
class Embedded:
    """A picture whose bytes the document holds."""

    data: bytes
    """The picture's bytes, in the format in which the file had them."""
    name: str = ""
    """The picture's name, if it has one."""

    def __repr__(self) -> str:
        return f"Embedded({len(self.data)} bytes, {self.name!r})"


@dataclass(frozen=True, slots=True)
class Zipped:
    """A member of the file, which is a ZIP."""

    path: str
    """The picture's path inside the ZIP."""


@dataclass(frozen=True, slots=True)
class Page:
    """A page of a PDF or a TIFF, counted from 0. Any other image is its own first page."""

    index: int
    """The page's position, counted from 0."""


Picture: TypeAlias = Embedded | Zipped | Page
"""How to get a picture from its file. Only a model with vision pays for getting it."""


@dataclass(frozen=True, slots=True)
class Figure(Placed):
    """A picture, drawing or scanned page. `image()` gives it as a file.

    Equal pictures are shown to a model once.
    """

    picture: Picture
    """Where the picture is in its file. Use `image()` to get it."""
    alt: str = ""
    """The description that the file gives for the picture."""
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
    """The inner file's bytes, name and type."""
    document: Document | None = None
    """What is in the inner file, or None if it was not read."""
    why_unread: str = ""
    """The reason why `document` is None."""


Block: TypeAlias = (
    Heading | Paragraph | Verbatim | List | Table | Grid | Note | Field | Figure | InnerFile
)
"""Any one of the things that a document is made of."""
Blocks: TypeAlias = tuple[Block, ...]
"""Several blocks, in reading order."""


@dataclass(frozen=True, slots=True)
class Location:
    """The page, slide, sheet, chapter or moment at which a `Section` begins."""

    kind: Literal["page", "slide", "sheet", "chapter", "time"]
    """The unit that the file is divided into."""
    name: str
    """Its number, a sheet's name, or a time in a recording such as "12:30"."""
    is_hidden: bool = False
    """Whether the file hides this slide or sheet."""


@dataclass(frozen=True, slots=True)
class Section:
    """The blocks of one page, slide, sheet, chapter or stretch of a recording."""

    location: Location | None
    """Which part of the file this is, or None if the file has no such parts."""
    blocks: Blocks
    """The section's content, in reading order."""


@dataclass(frozen=True, slots=True)
class Document:
    """What is in a file: blocks in reading order, each with its place. Get one from `read`."""

    sections: tuple[Section, ...]
    """The pages, slides or sheets. `blocks` gives their content as one list."""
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
        """All the blocks, in reading order. An inner file that was read gives its own blocks."""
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
        """Returns all of the document's text, as `to_text` gives it."""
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
        """Returns the document's versioned JSON form, which `from_dict` reads."""
        from .json_form import to_dict

        return to_dict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Document:
        """Rebuilds a document from the dict that `to_dict` returned."""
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
