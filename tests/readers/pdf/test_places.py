"""A block's box is where a viewer draws it."""

import io
import zipfile

import pytest
from make_media import image, raw_pdf, source
from PIL import ImageOps
from pypdfium2 import PdfDocument

from filecontent.document.model import Figure, List, Note, Paragraph, Table, Verbatim
from filecontent.readers.budget import Budget
from filecontent.readers.drawings import xps
from filecontent.readers.pdf import pages
from filecontent.readers.pdf.facts import numbered, page_numbers

ROTATIONS = pytest.mark.parametrize("rotation", [0, 90, 180, 270])
CROPS = pytest.mark.parametrize("crop", [b"", b"/CropBox[60 200 500 700]"])
DIRECTIONS = {
    "across": b"1 0 0 1",
    "up": b"0 1 -1 0",
    "down": b"0 -1 1 0",
    "over": b"-1 0 0 -1",
    "slanted": b".707 .707 -.707 .707",
}


def words(direction=b"1 0 0 1"):
    return (
        b"BT /F 12 Tf 14 TL %b 250 400 Tm (Hello big world) Tj (and goodbye too) ' ET" % direction
    )


def blocks_of(data):
    return pages.read(source(data), Budget()).blocks


def ink(data, points=6):
    """Around all that is drawn, to within the room that a line has around its letters."""
    picture = PdfDocument(data)[0].render().to_pil().convert("L")
    box = ImageOps.invert(picture).getbbox()
    shares = [edge / side for edge, side in zip(box, picture.size * 2, strict=True)]
    return pytest.approx(shares, abs=points / min(picture.size))


@ROTATIONS
@CROPS
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_text(rotation, crop, direction):
    data = raw_pdf(words(DIRECTIONS[direction]), page=b"/Rotate %d%b" % (rotation, crop))
    (block,) = blocks_of(data)
    assert " ".join(block.text.split()) == "Hello big world and goodbye too"
    assert block.place.box == ink(data, 16 if direction == "slanted" else 6)


@ROTATIONS
@CROPS
def test_an_annotation(rotation, crop):
    square = b"/Annots[<</Subtype/Square/Rect[100 300 180 340]/C[0 0 0]/Contents(Why?)>>]"
    data = raw_pdf(b"", page=b"/Rotate %d%b%b" % (rotation, crop, square))
    note, figure = blocks_of(data)
    assert (type(note), note.place.box) == (Note, ink(data))
    assert (type(figure), figure.place.box) == (Figure, (0, 0, 1, 1))


@ROTATIONS
def test_hidden_text_is_where_it_would_be_seen(rotation):
    page = b"/Rotate %d/CropBox[60 200 500 700]" % rotation
    (block,) = blocks_of(raw_pdf(b"1 g " + words(), page=page))
    assert block.text.style == "hidden"
    assert block.place.box == ink(raw_pdf(words(), page=page))


def test_text_beside_the_page_has_no_box():
    (block,) = blocks_of(raw_pdf(words(), page=b"/CropBox[0 0 100 100]"))
    assert block.place.box is None


def test_right_to_left_text_is_not_mirrored():
    hebrew = b"/Encoding<</Differences[97/afii57664/afii57665/afii57666]>>"
    data = raw_pdf(b"BT /F 12 Tf 400 600 Td (abc cab bca) Tj ET", font=hebrew)
    (block,) = blocks_of(data)
    assert "א" in block.text
    assert block.place.box[0] == pytest.approx(400 / 612, abs=0.01)


TABLE = b" ".join(
    b"%d %d 40 16 re S BT /F 10 Tf %d %d Td (Cell %d%d) Tj ET" % (x, y, x + 2, y + 4, row, column)
    for row, y in enumerate((500, 484, 468))
    for column, x in enumerate((100, 140, 180))
)


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        (Table, TABLE),
        (List, b"BT /F 12 Tf 100 500 Td (1. Buy some milk) Tj ET"),
        (Verbatim, b"BT /F 12 Tf 14 TL 100 500 Td (x = f(1)) Tj (print(x)) ' ET"),
    ],
    ids=["table", "item", "code"],
)
def test_other_blocks(kind, content):
    data = raw_pdf(content, page=b"/Rotate 90")
    data = data.replace(b"Helvetica", b"Courier") if kind is Verbatim else data
    (block,) = blocks_of(data)
    assert (type(block), block.place.box) == (kind, ink(data, 9))


def test_xps():
    kind = "http://schemas.microsoft.com/xps/2005/06/fixedrepresentation"
    members = {
        "_rels/.rels": f'<Relationships><Relationship Type="{kind}" Target="/s"/></Relationships>',
        "s": '<FixedDocumentSequence><DocumentReference Source="/d"/></FixedDocumentSequence>',
        "d": '<FixedDocument><PageContent Source="/p"/></FixedDocument>',
        "p": """<FixedPage Width="1000" Height="500"><Canvas RenderTransform="2,0,0,2,100,0">
            <Glyphs OriginX="50" OriginY="58" FontRenderingEmSize="10" UnicodeString="some words"/>
            <Path><Path.Fill><ImageBrush ImageSource="/i.png" Viewport="0,0,100,50"
            Transform="1,0,0,1,0,100"/></Path.Fill></Path></Canvas></FixedPage>""",
        "i.png": image(200, 100),
    }
    with zipfile.ZipFile(output := io.BytesIO(), "w") as package:
        for name, content in members.items():
            package.writestr(name, content)
    text, figure = xps.read(source(output.getvalue()), Budget()).blocks
    assert (type(text), text.place.box) == (Paragraph, (0.2, 0.2, 0.3, 0.24))
    assert figure.place.box == (0.1, 0.4, 0.3, 0.6)


END = b"%PDF-1.7\nstartxref\r\n9\r\n%%EOF\r\n"


@pytest.mark.parametrize("numbers", [[12, 20], [7], [5, 2, 3, 4], [*range(1, 9000, 2)]], ids=len)
def test_a_copy_keeps_any_page_numbers(numbers):
    assert list(page_numbers(numbered(END, numbers), len(numbers))) == numbers


def test_numbers_that_are_not_one_for_each_page_are_ignored():
    assert list(page_numbers(numbered(END, [12, 20]), 3)) == [1, 2, 3]


def test_the_released_note_of_a_first_page_is_read():
    data = END.replace(b"startxref", b"%filecontent: from page 11\r\nstartxref")
    assert list(page_numbers(data, 2)) == [11, 12]
