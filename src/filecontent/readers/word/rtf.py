"""Rich Text Format: one pass over its control words, with a state for each open group."""

from __future__ import annotations

import binascii
import codecs
import re
from dataclasses import dataclass, field

from ...data.blob import Blob
from ...document.colours import name_of, name_of_fill, name_of_signal
from ...document.decoration import without_decoration
from ...document.losses import Loss
from ...document.model import (
    Block,
    Blocks,
    Document,
    Embedded,
    Field,
    Figure,
    Note,
    NoteMark,
    Style,
)
from ...errors import DamagedFileError
from ..budget import Budget, check_markup
from ..damage import damage
from ..drawings.metafiles import picture_text
from ..runs import (
    BODY,
    Role,
    Runs,
    coloured,
    in_font,
    is_symbol_font,
    linked_by,
    shifted,
    styled,
    symbol_field,
    telling_bullet,
)
from .doc_95 import CODE_PAGES
from .nested_tables import Flow
from .rtf_syntax import (
    FORM_SETTINGS,
    ROW_SETTINGS,
    FormField,
    RowLayout,
    colour_table,
    embedded_file,
    end_of_group,
    outline_levels,
    token_pattern,
)

_CHARACTERS = {
    "tab": "\t",
    "line": "\n",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "~": " ",
    "_": "-",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "emspace": " ",
    "enspace": " ",
}
_CODE_PAGES = CODE_PAGES | {77: 10000}
_LATIN_1 = 819
_MARGINS = {
    kind + pages: kind.title() for kind in ("header", "footer") for pages in ("", "l", "r", "f")
}
# Groups whose text is set aside until they close, and groups that hold none for a reader.
_PLAIN_STORIES = {"atnauthor", "ffl", "fldinst", "listtext", "pntext"}
_STORIES = {
    "footnote",
    "annotation",
    "shptxt",
    "dptxbxtext",
    "pict",
    "objdata",
    *_PLAIN_STORIES,
    *_MARGINS,
}
_SKIPPED = {"colortbl", "stylesheet", "info", "nonshppict", "shprslt", "nonesttables", "fonttbl"}
_SKIPPED |= {"sn", "xe", "tc", "listtable", "revtbl"}
_OPTIONAL_WITH_CONTENT = {"shppict", "shpinst", "nesttableprops", "do", "moMath", "ud", "formfield"}
_OPTIONAL_WITH_CONTENT |= _STORIES
# A star marks a group that may be passed over, but writers also put it before words that set looks.
_NO_GROUPS = {"cs", "ds", "ts", "s", "b", "i", "ul", "cf", "fs", "lang", "fldrslt", "result"}
# These end the text of a group even if they do not open it. After other starred words, it goes on.
_DATA = {"bkmkstart", "bkmkend", "blipuid", "datafield", "datastore", "falt", "fname", "generator"}
_DATA |= {"objclass", "objname", "panose", "picprop", "pn", "themedata"}
_FONT_FAMILIES = {"fcharset", "fnil", "froman", "fdecor", "ftech"}
_SWITCHES: dict[str, Style] = {"strike": "struck", "striked": "struck", "v": "hidden"}
_SWITCHES |= {"deleted": "deleted"}
_PICTURE_TYPES = {"pngblip": "png", "jpegblip": "jpg", "emfblip": "emf", "wmetafile": "wmf"}
_SCRIPTS: dict[str, tuple[Style, ...]] = {
    "super": ("raised",),
    "sub": ("lowered",),
    "nosupersub": (),
}
_BACKGROUNDS = {"highlight", "cb", "chcbpat"}
_NO_OUTLINE = 9
_HEEDED = {
    *("cf", "cbpat", "s", "outlinelevel", *_BACKGROUNDS),
    *("bin", "u", "uc", "f", "ansicpg", "deff", "sv", "plain", "up", "dn"),
    *("par", "sect", "page", "pard", "ilvl", "intbl", "itap", "cell", "nestcell", "row", "nestrow"),
    *(*_CHARACTERS, *_SKIPPED, *_OPTIONAL_WITH_CONTENT, *_FONT_FAMILIES, *_SWITCHES),
    *(*_PICTURE_TYPES, *_SCRIPTS, *ROW_SETTINGS, *FORM_SETTINGS),
}
"""The reader gets no other control word, unless it opens an optional group. Most set only looks."""
_TOKEN = token_pattern(_HEEDED)


def read(blob: Blob, budget: Budget) -> Document:
    lost: list[Loss] = []
    return Document.of(blocks(blob.payload.data, lost), lost)


@damage(binascii.Error, of="RTF")
def blocks(data: bytes, lost: list[Loss]) -> Blocks:
    """The body, then its notes, headers and footers."""
    if not data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{\\rtf"):
        raise DamagedFileError("it is not really RTF")
    return without_decoration(Document.of(_Reader(lost).read(data))).sections[0].blocks


def _is_optional(word: str, token: re.Match[bytes], opened: int) -> bool:
    """Whether a starred word makes the rest of its group no text. The last "{" ends at `opened`."""
    if word in _HEEDED or word in _NO_GROUPS:
        return False
    is_first = token.start() == opened and not token.string[opened : token.start("star")].strip()
    return is_first or word in _DATA


def _goes_on(data: bytes, at: int) -> bool:
    """A NUL is no part of RTF: what comes with one is left over from something else."""
    return b"\0" not in data[at : at + 4096].rstrip(b"\0\r\n ") and data[at] != 0


@dataclass
class _Story:
    """A flow of text: the body, a footnote, a header. A picture collects its bytes in one too."""

    kind: str
    flow: Flow = field(default_factory=Flow)
    paragraph: Runs = field(default_factory=Runs)
    role: Role = BODY
    list_depth: int = 0
    outline: int = _NO_OUTLINE
    shading: str | None = None
    words: str = ""
    """In place of paragraphs, for a story that is only a name, an instruction or a number."""
    picture: bytearray = field(default_factory=bytearray)
    picture_type: str = "bin"
    sign: tuple[str, int, int] = "", 0, 0
    """What a field shows if it has no result, with the run and the depth of group where it is."""
    form: FormField = field(default_factory=FormField)
    layouts: tuple[RowLayout, RowLayout] = field(default_factory=lambda: (RowLayout(), RowLayout()))
    """Of the current row of a table, and of one in a table within it."""


@dataclass
class _Group:
    story: _Story
    font: int | None = None
    fallback_length: int = 1
    script: tuple[Style, ...] = ()
    is_font_table: bool = False
    table_depth: int = 0
    switches: tuple[Style, ...] = ()
    shift: float = 0
    colour: str | None = None
    highlight: str | None = None
    is_link: bool = False
    lays_out_inner_row: bool = False
    is_font_entry: bool = False


class _Reader:
    def __init__(self, lost: list[Loss]) -> None:
        self._lost = lost
        self._group = _Group(_Story("body"))
        self._outer_groups: list[_Group] = []
        self._code_page = 1252
        self._font_code_pages: dict[int | None, int] = {}
        self._symbol_fonts: dict[int | None, str] = {}
        self._colours: dict[int, int] = {}
        self._outlines: dict[int, int] = {}
        self._default_font: int | None = None
        self._bytes = bytearray()
        self._units = bytearray()
        self._fallback_left = 0
        self._author = ""
        self._notes: list[Block] = []
        self._margins: dict[str, list[Block]] = {"Header": [], "Footer": []}

    def read(self, data: bytes) -> Blocks:
        at, last_control = data.index(b"{"), data.rfind(b"\\", 0, data.rfind(b"}"))
        opened = at
        while token := _TOKEN.match(data, at):
            at = token.end()
            brace, star, word, number, escaped, symbol, text = token.groups()
            if word == b"bin":
                end = at + max(0, int(number or 0))
                self._group.story.picture += data[at:end].hex().encode()
                at = end
            elif word:
                name = word.decode()
                if name in _SKIPPED or (star and _is_optional(name, token, opened)):
                    at = self._skip(name, data, at)
                else:
                    self._control(name, int(number) if number else None)
            elif text:
                self._add_bytes(text.translate(None, b"\r\n\0"))
            elif escaped:
                self._add_bytes(binascii.a2b_hex(escaped.replace(b"\\'", b"")))
            elif symbol:
                self._symbol(symbol)
            elif brace == b"{":
                self._open()
                opened = at
            elif len(self._outer_groups) == 1 and at <= last_control and _goes_on(data, at):
                continue  # a brace too many, which some writers leave
            elif self._close():
                if at <= last_control:
                    self._lost.append(Loss("damage", "data after its end, which is not RTF"))
                body = self._finished(self._group.story)
                return *body, *self._notes, *self._margins["Header"], *self._margins["Footer"]
        raise DamagedFileError("it is cut short")

    def _open(self) -> None:
        self._flush()
        self._outer_groups.append(self._group)
        check_markup(len(self._outer_groups) * 100)
        self._group = _Group(**vars(self._group))

    def _close(self) -> bool:
        """Whether that was the end of the document."""
        self._flush()
        self._fallback_left = 0
        story = self._group.story
        self._group = self._outer_groups.pop()
        if story is not self._group.story:
            self._place(story, self._group.story)
        sign, run, depth = story.sign
        if sign and len(self._outer_groups) < depth:
            story.paragraph.append("" if any(story.paragraph[run:]) else sign)
            story.sign = "", 0, 0
        return not self._outer_groups

    def _skip(self, word: str, data: bytes, at: int) -> int:
        """Where to go on, in a group that holds no text."""
        self._flush()
        if word != "fonttbl" and not self._group.is_font_table:
            end = end_of_group(data, at)
            if word == "colortbl":
                self._colours = colour_table(data[at:end])
            elif word == "stylesheet":
                self._outlines = outline_levels(data[at:end])
            return end
        self._group.is_font_table, self._group.is_font_entry = True, False
        return at

    def _symbol(self, symbol: bytes) -> None:
        if symbol in b"\\{}":
            self._add_bytes(symbol)
        else:
            self._control("par" if symbol in b"\r\n" else symbol.decode("latin-1"), None)

    def _control(self, word: str, number: int | None) -> None:
        group = self._group
        if word == "u" and not group.is_font_table:
            self._flush_bytes()
            self._units += ((number or 0x20) & 0xFFFF).to_bytes(2, "little")
            self._fallback_left = group.fallback_length
            return
        if word != "uc" and (self._bytes or self._units):  # it may come amid a surrogate pair
            self._flush()
        if word == "f":
            group.font = number
        elif word == "cf":
            group.colour = name_of(self._colours.get(number or 0, 0))
        elif word in _BACKGROUNDS:
            group.highlight = name_of(self._colours.get(number or 0, 0))
        elif word in _FONT_FAMILIES:
            group.is_font_entry = True
            if number in _CODE_PAGES:
                self._font_code_pages[group.font] = _CODE_PAGES[number]
        elif word == "sv":  # a setting of a shape, which may be its picture
            group.story = _Story("setting")
        elif not group.is_font_table:
            self._apply(word, number, group)

    def _apply(self, word: str, number: int | None, group: _Group) -> None:
        story = group.story
        if word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word in ("par", "sect", "page"):
            self._end_paragraph(story, group.table_depth)
        elif word in ("cell", "nestcell"):
            depth = 1 if word == "cell" else max(group.table_depth, 2)
            self._end_paragraph(story, depth)
            story.flow.end_cell(depth)
        elif word in ("row", "nestrow"):
            layout = story.layouts[word == "nestrow"]
            depth = 1 if word == "row" else max(group.table_depth, 2)
            fills = {
                at: name_of_fill(self._colours[index]) or ""
                for at, index in layout.fills.items()
                if index in self._colours
            }
            story.flow.end_row(depth, layout.edges[:-1], layout.merged_up, fills)
        elif word in ROW_SETTINGS:
            story.layouts[group.lays_out_inner_row].note(word, number or 0)
        elif word == "nesttableprops":
            group.lays_out_inner_row = True
        elif word in FORM_SETTINGS:
            story.form.settings[word] = number or 0
        elif word == "pard":
            group.table_depth = story.list_depth = 0
            story.outline, story.shading = _NO_OUTLINE, None
        elif word == "s":
            story.outline = self._outlines.get(number or 0, story.outline)
        elif word == "outlinelevel":
            story.outline = number or 0
        elif word == "cbpat":
            story.shading = name_of_signal(self._colours.get(number or 0, 0))
        elif word == "ilvl":
            story.list_depth = min(max(number or 0, 0), 8)
        elif word == "intbl":
            group.table_depth = max(group.table_depth, 1)
        elif word == "itap" and number:
            group.table_depth = number
        elif word in _SCRIPTS:
            group.script = _SCRIPTS[word]
        elif word == "plain":
            group.font, group.script, group.switches, group.shift = None, (), (), 0
            group.colour = group.highlight = None
        elif style := _SWITCHES.get(word):
            others = tuple(one for one in group.switches if one != style)
            group.switches = others if number == 0 else (*others, style)
        elif word in ("up", "dn"):
            group.shift = (6 if number is None else number) / (2 if word == "up" else -2)
        elif word == "uc":
            group.fallback_length = max(0, number or 0)
        elif word == "ansicpg" and number:
            self._code_page = number
        elif word == "deff":
            self._default_font = number
        elif word in _PICTURE_TYPES:
            story.picture_type = _PICTURE_TYPES[word]
        elif word in _STORIES:
            group.story, group.table_depth, group.script = _Story(word), 0, ()

    def _add_bytes(self, data: bytes) -> None:
        if self._group.is_font_table:
            if self._group.is_font_entry and is_symbol_font(
                name := data.decode("latin-1").strip("; ")
            ):
                self._symbol_fonts[self._group.font] = name
            return
        if self._group.story.kind in ("pict", "objdata"):
            self._group.story.picture += data
            return
        # A \u character is followed by a stand-in for programs that do not know it.
        wanted = data[self._fallback_left :]
        self._fallback_left = max(0, self._fallback_left - len(data))
        if wanted and self._units:
            self._flush()
        self._bytes += wanted

    def _flush(self) -> None:
        self._flush_bytes()
        if self._units:
            self._add(self._units.decode("utf-16-le", errors="ignore"))
            self._units.clear()

    def _flush_bytes(self) -> None:
        if self._bytes:
            font = self._default_font if self._group.font is None else self._group.font
            own = _LATIN_1 if font in self._symbol_fonts else self._font_code_pages.get(font)
            code_page = own or self._code_page
            codec = "mac_roman" if code_page == 10000 else f"cp{code_page}"
            try:
                text = self._bytes.decode(codec, "replace")
            except LookupError:  # a code page that Python lacks
                text = self._bytes.decode("ascii", "replace")
            if "\ufffd" in text:
                self._lost.append(
                    Loss("characters", "characters that are not in its stated encoding")
                )
            self._add(text)
            self._bytes.clear()

    def _add(self, text: str) -> None:
        group = self._group
        if group.font in self._symbol_fonts:
            text = in_font(text, self._symbol_fonts[group.font])
        if group.story.kind in _PLAIN_STORIES:
            group.story.words += text
            return
        moved = shifted(group.shift, text)
        script = group.script or ((moved,) if moved else ())
        inner = styled(text, script + group.switches)
        colour = None if group.is_link else group.colour
        group.story.paragraph.append(
            coloured(inner, colour, group.highlight or group.story.shading)
        )

    def _end_paragraph(self, story: _Story, table_depth: int) -> None:
        role = story.role if story.role is BODY else story.role._replace(depth=story.list_depth)
        if 0 <= story.outline < _NO_OUTLINE:
            role = role._replace(heading=story.outline + 1)
        story.flow.add(story.paragraph.blocks(role), table_depth)
        story.paragraph, story.role = Runs(), BODY

    def _finished(self, story: _Story) -> Blocks:
        self._end_paragraph(story, 0)
        return story.flow.blocks()

    def _place(self, story: _Story, outer: _Story) -> None:
        """Put a finished story where it belongs, from the one that it interrupted."""
        paragraph, words = outer.paragraph, story.words.strip()
        if story.kind == "setting":
            paragraph.asides += story.paragraph.asides
        elif story.kind == "pict":
            picture = binascii.a2b_hex(story.picture.translate(None, b" \t"))
            paragraph.asides.append(Figure(Embedded(picture, f"picture.{story.picture_type}")))
            paragraph.asides += picture_text(picture)
        elif story.kind == "objdata":
            paragraph.asides += embedded_file(story.picture, self._lost)
        elif story.kind == "ffl":
            outer.form.entries.append(words)
        elif story.kind == "footnote":
            number = str(len(self._notes) + 1)
            self._notes.append(Note("footnote", self._finished(story), number))
            paragraph.append(NoteMark("footnote", number))
        elif story.kind == "atnauthor":
            self._author = words
        elif story.kind == "annotation":
            paragraph.asides.append(Note("comment", self._finished(story), author=self._author))
        elif story.kind == "fldinst":
            self._group.is_link = words.startswith("HYPERLINK")
            if url := linked_by(words):
                paragraph.link(len(paragraph), url)
            paragraph.append(story.form.value())
            outer.sign = symbol_field(words), len(paragraph), len(self._outer_groups)
        elif story.kind in ("listtext", "pntext"):
            is_number = re.search("[0-9A-Za-z].|[0-9]", words)
            marker = words if is_number else telling_bullet(words)
            outer.role = Role(depth=0, number=marker) if words else BODY
        elif label := _MARGINS.get(story.kind):
            self._margins[label].append(Field(label, self._finished(story), is_margin=True))
        else:
            paragraph.asides += self._finished(story)
