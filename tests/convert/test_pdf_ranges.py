import zlib
from contextlib import nullcontext

import pytest
from make_media import drawn_pdf, pdf, raw_pdf, source, write

from filecontent.convert import pdf_ranges
from filecontent.convert.pdfs import pdf_reading
from filecontent.readers.budget import Budget


def read(data, cores, monkeypatch):
    monkeypatch.setattr(pdf_ranges, "_DEMAND", nullcontext(cores))
    return pdf_reading(source(data), Budget())


@pytest.fixture
def drafted(monkeypatch):
    """For each range that was offered to draft jobs, how many drafts came of it."""
    counts, real = [], pdf_ranges._drafts

    def counted(*arguments):
        found = real(*arguments)
        counts.extend(len(drafts or ()) for drafts in found)
        return found

    monkeypatch.setattr(pdf_ranges, "_drafts", counted)
    return counts


def titled(size):
    def paint(canvas):
        canvas.setFont("Helvetica", size)
        canvas.drawString(72, 740, f"Title in {size}")
        canvas.setFont("Helvetica", 10)
        for line in range(8):
            canvas.drawString(72, 700 - 12 * line, "some words of the body that run on " * 2)

    return paint


def test_headings_are_ranked_across_the_drafts_of_a_range(monkeypatch, drafted):
    monkeypatch.setattr(pdf_ranges, "_PAGES_IN_A_RANGE", 3)
    data = drawn_pdf(*map(titled, (16, 28, 20, 20, 16)))
    reading = read(data, 2, monkeypatch)
    assert drafted == [3, 2]
    assert reading == read(data, 1, monkeypatch)
    marks = [line.split()[0] for line in "\n".join(reading.parts).splitlines() if "Title" in line]
    assert marks == ["###", "#", "##", "#", "##"]


def test_a_form_is_read_in_one_piece(monkeypatch, drafted):
    def field(canvas):
        write(canvas, "Name")
        canvas.acroForm.textfield(name="name", value="Ada")

    reading = read(drawn_pdf(field, titled(20)), 2, monkeypatch)
    assert drafted == [0]
    assert 'Form field "name": Ada' in reading.parts[0]


def test_a_pinned_file_is_kept(monkeypatch, drafted):
    pin = b"/Annots[<</Subtype/FileAttachment/Rect[0 0 9 9]/FS<</F(a.txt)/EF<</F 5 0 R>>>>>>]"
    data = raw_pdf(b"", page=pin, more=[b"<</Length 6>>stream\npinned\nendstream"])
    data = data.replace(b"/Count 1/Kids[3 0 R]", b"/Count 2/Kids[3 0 R 3 0 R]")
    assert read(data, 2, monkeypatch).parts[-1].payload.data == b"pinned"
    assert drafted == [0]


@pytest.mark.parametrize(("cores", "pages_in_a_range"), [(1, 1), (1, 2), (2, 1), (2, 2)])
def test_the_file_is_checked_however_it_is_shared_out(monkeypatch, cores, pages_in_a_range):
    monkeypatch.setattr(pdf_ranges, "_PAGES_IN_A_RANGE", pages_in_a_range)
    data = raw_pdf(
        zlib.compress(b"BT /F 9 Tf 80 600 Td (Hi) Tj ET")[:-4] + b"oops",
        stream=b"/Filter/FlateDecode",
    )
    data = data.replace(b"/Count 1/Kids[3 0 R]", b"/Count 2/Kids[3 0 R 3 0 R]")
    assert read(data, cores, monkeypatch).lost == (
        "whatever damage has cut or garbled on pages 1, 2",
    )


def test_drafts_wait_for_warm_and_free_workers(monkeypatch, drafted):
    monkeypatch.setattr("filecontent.limits.MAX_WORKERS", 2)
    monkeypatch.setattr(pdf_ranges, "_DEMAND", demand := pdf_ranges._Demand())
    pdf_reading(source(pdf("one", "two")), Budget())
    with demand:
        pdf_reading(source(pdf("one", "two")), Budget())
    assert drafted == []
    pdf_reading(source(pdf("one", "two")), Budget())
    assert drafted == [2]


@pytest.mark.parametrize(("label", "drafts"), [(b"", 2), (b"/TU(Buyer)", 0)])
def test_a_bare_signature_makes_no_form(monkeypatch, drafted, label, drafts):
    widget = b"<</Subtype/Widget/Rect[0 0 9 9]/FT/Sig/T(Seal)/V<<>>%s>>" % label
    form = b"/AcroForm<</Fields[5 0 R]>>"
    data = raw_pdf(b"", page=b"/Annots[5 0 R]", catalog=form, more=[widget])
    data = data.replace(b"/Count 1/Kids[3 0 R]", b"/Count 2/Kids[3 0 R 3 0 R]")
    reading = read(data, 2, monkeypatch)
    assert drafted == [drafts]
    assert reading == read(data, 1, monkeypatch)
    assert ": signed" in reading.parts[0]
