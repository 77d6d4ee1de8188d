import zlib
from contextlib import suppress
from struct import pack

import pytest
from make_documents import compound, reading_of, text_of, zipped

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.errors import DamagedFileError
from filecontent.readers.budget import Budget
from filecontent.readers.slides.ppt import read


def record(kind, *content, instance=0):
    data = b"".join(content)
    return pack("<HHI", instance << 4, kind, len(data)) + data


def text(words, kind=4):
    return record(3999, pack("<I", kind)) + record(4000, words.encode("utf-16-le"))


def shape(content, left=0, top=0, width=90, height=90, client=b""):
    anchor = record(0xF00F, pack("<4i", left, top, left + width, top + height))
    return record(0xF004, anchor, record(0xF011, client), record(0xF00D, content))


def page(kind, shapes):
    drawing = record(1036, record(0xF002, record(0xF003, *shapes)))
    return record(kind, record(1007, pack("<12xII", 0, 7)), drawing)


def ppt(*shapes, outline=b"", notes=(), objects=b"", storage=b""):
    fonts = (
        record(4023, name.encode("utf-16-le"), instance=number)
        for number, name in enumerate(("Arial", "Symbol"))
    )
    document = record(
        1000,
        record(1033, objects),
        record(1010, record(2005, *fonts)),
        record(4080, record(1011, pack("<5I", 2, 0, 0, 256, 0)), outline),
        record(4080, record(1011, pack("<5I", 3, 0, 0, 7, 0)), instance=2),
    )
    stream, offsets = b"", []
    for stored in (document, page(1006, shapes), page(1008, notes), storage):
        offsets.append(len(stream))
        stream += stored
    directory = record(6002, pack("<5I", 4 << 20 | 1, *offsets))
    edit = record(4085, pack("<7I", 0, 0, 0, len(stream), 1, 5, 0))
    user = pack("<16xI", len(stream + directory))
    return compound({"PowerPoint Document": stream + directory + edit, "Current User": user})


def test_outline_text_columns_and_notes():
    data = ppt(
        shape(text("Van"), 100, 100),
        shape(text("Yes")),
        shape(text("No"), 100),
        shape(record(3998, pack("<I", 1)), 0, 100),
        outline=text("Votes", kind=0) + text("Roof", kind=1),
        notes=[shape(text("Smile"))],
    )
    assert text_of(data, "a.ppt") == (
        "## Slide 1\n\n### Votes\n\nYes\n\nRoof\n\nNo\n\nVan\n\nSpeaker notes: Smile"
    )


@pytest.mark.parametrize("kind", [1000, 4080, 1011, 1006, 1007, 1036, 0xF003, 0xF004, 0xF00D, 3999])
def test_a_wrong_length_loses_nothing_in_silence(kind):
    data = ppt(shape(text("One")), shape(text("Two"), 100), outline=text("Title", kind=0))
    whole, at = text_of(data, "a.ppt"), data.index(pack("<HH", 0, kind)) + 4
    assert not reading_of(data, "a.ppt").lost
    for size in range(200):
        changed = data[:at] + pack("<I", size) + data[at + 4 :]
        with suppress(DamagedFileError):
            assert reading_of(changed, "a.ppt").lost or text_of(changed, "a.ppt") == whole, size


def test_raised_text_and_the_symbol_font():
    runs = pack("<II IIh IIH", 2, 0, 1, 0x80000, 30, 2, 0x10000, 1)
    looks = record(4001, pack("<IHI", 5, 0, 0), runs)
    assert text_of(ppt(shape(text("105m") + looks)), "a.ppt").endswith("10⁵μ")


def test_a_lettered_list():
    numbering = record(4012, pack("<IHHHII", 0x3000000, 1, 8, 1, 0, 0))
    client = record(5000, record(5002, record(5003, numbering)))
    shown = text_of(ppt(shape(text("one\rtwo"), client=client)), "a.ppt")
    assert "(a) one" in shown
    assert "(b) two" in shown


def test_a_table_with_a_merged_cell():
    frame = record(0xF004, record(0xF122, pack("<HI", 0x39F, 1), instance=1))
    cells = shape(text("Pie"), 0, 90), shape(text("Nuts"), 90, height=180), shape(text("Cake"))
    shown = text_of(ppt(record(0xF003, frame, *cells)), "a.ppt")
    assert shown.endswith("| Cake | Nuts |\n|---|---|\n| Pie | Nuts |")


def test_an_embedded_file_is_read():
    inner = ppt(shape(text("Inside")))
    data = ppt(
        shape(b"", client=record(3009, pack("<I", 9))),
        objects=record(4044, record(4035, pack("<5I", 1, 0, 9, 0, 4))),
        storage=record(4113, pack("<I", len(inner)), zlib.compress(inner), instance=1),
    )
    (found,) = read(Blob.of(Payload(data)), Budget()).sections[0].blocks[:1]
    assert found.blob.payload.data == inner


def test_a_file_without_its_list_of_edits_is_damaged():
    data = compound({"PowerPoint Document": record(1000), "Current User": bytes(20)})
    with pytest.raises(DamagedFileError):
        text_of(data, "a.ppt")


@pytest.mark.parametrize(
    ("strike", "cut", "is_lost"),
    [("sngStrike", None, True), ("noStrike", None, False), ("sngStrike", 40, False)],
)
def test_struck_text_is_reported(strike, cut, is_lost):
    run = f'<a:r><a:rPr lang="en" strike="{strike}"/><a:t>______</a:t></a:r>'
    copy = zipped({"drs/shapexml.xml": run})[:cut]
    more = record(0xF122, pack("<HI", 0x83A9, len(copy)), copy, instance=1)
    reading = reading_of(ppt(record(0xF004, more, record(0xF00D, text("ninety")))), "a.ppt")
    assert "ninety" in reading.parts[0]
    assert ("struck through" in " ".join(reading.lost)) == is_lost
