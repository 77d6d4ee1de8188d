"""A PDF that is read in several ranges is still one document."""

import zlib

import pytest
from make_media import drawn_pdf, raw_pdf, source

from filecontent.convert import pdfs
from filecontent.document.losses import sentences
from filecontent.document.model import Heading, InnerFile
from filecontent.readers.budget import Budget


def read(data):
    return pdfs.pdf_document(source(data), Budget())


def twice(data):
    return data.replace(b"/Count 1/Kids[3 0 R]", b"/Count 2/Kids[3 0 R 3 0 R]")


def titled(title, size):
    def paint(canvas):
        canvas.setFont("Helvetica", size)
        canvas.drawString(72, 720, title)
        canvas.setFont("Helvetica", 10)
        for line in range(8):
            canvas.drawString(72, 700 - 12 * line, "some words of the body that run on " * 2)

    return paint


def headings(*painters):
    blocks = read(drawn_pdf(*painters)).blocks
    return [(block.level, block.text) for block in blocks if isinstance(block, Heading)]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_size_has_one_level_all_through(monkeypatch, workers):
    monkeypatch.setattr("filecontent.limits.MAX_WORKERS", workers)
    found = headings(titled("Book", 28), *(titled(f"Chapter {n}", 18) for n in range(40)))
    assert [level for level, _ in found] == [1] + [2] * 40


def test_a_running_head_is_no_heading_in_a_short_last_range():
    assert headings(titled("Book", 28), *[titled("Annual report", 12)] * 33) == [(1, "Book")]


def test_a_heading_may_open_pages_that_are_far_apart():
    assert (
        headings(*[titled("Exercises", 12), *[titled("", 10)] * 19] * 3) == [(1, "Exercises")] * 3
    )


def test_a_file_that_is_pinned_in_two_ranges_is_kept_once(monkeypatch):
    monkeypatch.setattr(pdfs, "_PAGES_IN_A_RANGE", 1)
    pin = b"/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]/FS<</F(a.txt)/EF<</F 5 0 R>>>>>>]"
    data = raw_pdf(b"", page=pin, more=[b"<</Length 6>>stream\npinned\nendstream"])
    files = [block for block in read(twice(data)).blocks if isinstance(block, InnerFile)]
    assert [file.blob.payload.data for file in files] == [b"pinned"]


@pytest.mark.parametrize("pages_in_a_range", [1, 2])
def test_the_file_is_checked_however_it_is_shared_out(monkeypatch, pages_in_a_range):
    monkeypatch.setattr(pdfs, "_PAGES_IN_A_RANGE", pages_in_a_range)
    content = zlib.compress(b"BT /F 9 Tf 80 600 Td (Hi) Tj ET")[:-4] + b"oops"
    lost = read(twice(raw_pdf(content, stream=b"/Filter/FlateDecode"))).lost
    assert [(loss.kind, loss.place.page) for loss in lost] == [("damage", 1), ("damage", 2)]
    assert sentences(lost) == ("whatever damage has cut or garbled on pages 1, 2",)


def test_a_cover_in_many_sizes_leaves_levels_for_the_chapters():
    cover = [titled(f"Cover {size}", size) for size in (60, 52, 44, 38, 32, 28)]
    rest = [titled(f"Title {n}", size) for n in range(3) for size in (20, 16)]
    assert [level for level, _ in headings(*cover, *rest)][6:] == [5, 6] * 3
