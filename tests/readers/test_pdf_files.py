import io
import random
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from filecontent.convert.pdf import read, render_page, select_pages, unlock
from filecontent.convert.pdfium import is_encrypted, page_count
from make_media import drawn_pdf, pdf, raw_pdf, scanned_pdf, source, write
from PIL import Image

from filecontent import limits
from filecontent.convert import dispatch
from filecontent.errors import (
    DamagedFileError,
    FileError,
    InvalidInputError,
    LimitError,
    LockedFileError,
)

TWELVE = pdf(*(f"p{number}" for number in range(1, 13)))
WORDS = b"BT /F 12 Tf 80 600 Td (%s) Tj ET" % b" ".join(b"word%d" % n for n in range(12))


def lines_of(data):
    return [line for part in read(source(data)).parts for line in part.splitlines()[1:]]


def run_python(code, data):
    prelude = (
        "import sys\n"
        "from filecontent.blob import Blob\n"
        "from filecontent.payload import Payload\n"
        "file = Blob.of(Payload(sys.stdin.buffer.read()))\n"
    )
    done = subprocess.run([sys.executable, "-c", prelude + code], input=data, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def test_counting_pages_loads_no_heavy_library_and_can_share_pdfium():
    code = (
        "from filecontent.convert import pdf, pdfium\n"
        "assert pdfium.page_count(file) == 12\n"
        "assert not {'PIL', 'pypdfium2', 'pypdfium2_raw'} & set(sys.modules)\n"
        "import pypdfium2\n"
        "with pypdfium2.PdfDocument(file.payload.data) as own:\n"
        "    print(len(pdf.read(file).parts), len(own))\n"
    )
    assert run_python(code, TWELVE).split() == [b"12", b"12"]


def test_a_locked_file_says_how_to_open_it():
    locked = source(pdf("secret", password="sésame"))
    with pytest.raises(LockedFileError, match=r"unlock\(file, password\), or FILECONTENT_PASSWORD"):
        page_count(locked)
    with pytest.raises(LockedFileError, match="wrong") as refusal:
        unlock(locked, "hunter2")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("password", ["sesame", ""])
def test_unlocking_removes_all_encryption(password):
    opened = unlock(source(pdf("secret", password=password)), password)
    assert b"/Encrypt" not in opened
    assert not is_encrypted(source(opened))
    assert lines_of(opened) == ["secret"]


def test_an_owners_password_does_not_stop_reading():
    data = pdf("open", password="")
    assert is_encrypted(source(data))
    assert lines_of(data) == ["open"]
    assert unlock(source(TWELVE), "needless") is TWELVE


@pytest.mark.parametrize(
    ("pages", "numbers"),
    [("1-3,9", [1, 2, 3, 9]), ("10-", [10, 11, 12]), ("-2", [1, 2]), (" 5 , 2 - 3,5", [5, 2, 3])],
)
def test_selecting_pages(pages, numbers):
    assert lines_of(select_pages(source(TWELVE), pages)) == [f"p{n}" for n in numbers]


@pytest.mark.parametrize("pages", ["", "-", "a", "0", "13", "13-", "3-99", "5-2", "1,,2", "1 2", 3])
def test_bad_selections(pages):
    with pytest.raises(InvalidInputError, match="pages"):
        select_pages(source(TWELVE), pages)


def test_pages_left_out_are_gone_from_the_bytes():
    data = drawn_pdf(lambda c: write(c, "kept"), lambda c: write(c, "private"), pageCompression=0)
    size_of_one = len(select_pages(source(pdf("kept")), "1"))
    selection = select_pages(source(data), "1")
    assert b"private" not in selection
    assert len(selection) == pytest.approx(size_of_one, abs=100)


def form(canvas):
    fields = canvas.acroForm
    fields.textfield(name="name", value="Ada Lovelace", x=80, y=600)
    fields.textfield(name="empty", x=80, y=550)
    fields.checkbox(name="agree", checked=True, x=80, y=500)
    fields.checkbox(name="spam", x=120, y=500)
    fields.radio(name="size", value="small", selected=False, x=80, y=450)
    fields.radio(name="size", value="large", selected=True, x=120, y=450)
    fields.choice(name="land", value="fr", options=[("Peru", "pe"), ("France", "fr")], x=80, y=400)


def test_form_values_are_read_and_survive_selection():
    data = drawn_pdf(lambda canvas: write(canvas, "cover"), form)
    values = [
        '[Form field "name": Ada Lovelace]',
        '[Form field "agree": checked]',
        '[Form field "spam": not checked]',
        '[Form field "size": large]',
        '[Form field "land": France]',
    ]
    assert lines_of(data) == ["cover", *values]
    selection = select_pages(source(data), "2")
    assert lines_of(selection) == values
    assert b"reserved" not in selection
    assert render_page(source(selection), 0).payload == render_page(source(data), 1).payload


def test_a_value_held_by_a_parent_field_without_an_appearance_is_read_drawn_and_copied():
    data = raw_pdf(
        b"",
        page=b"/Annots[6 0 R]",
        catalog=b"/AcroForm<</Fields[5 0 R]/DA(/Helv 12 Tf 0 g)/NeedAppearances true>>",
        more=[
            b"<</FT/Tx/T(total)/V(1234)/Kids[6 0 R]>>",
            b"<</Type/Annot/Subtype/Widget/Parent 5 0 R/F 4/Rect[80 600 280 630]>>",
        ],
    )
    for version in (data, select_pages(source(data), "1")):
        assert lines_of(version) == ['[Form field "total": 1234]']
        page = Image.open(io.BytesIO(render_page(source(version), 0).payload.data))
        assert page.convert("L").getextrema()[0] < 64


def test_copies_are_the_same_in_another_process_and_hold_no_time():
    locked = pdf("a", "b", password="")
    code = (
        "from filecontent.convert import pdf\n"
        "sys.stdout.buffer.write(pdf.select_pages(file, '2') + pdf.unlock(file, ''))"
    )
    selection = select_pages(source(locked), "2")
    assert run_python(code, locked) == selection + unlock(source(locked), "")
    assert b"CreationDate" not in selection


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.4 not really",
        b"%PDF-1.4 not really\n%%EOF",
        TWELVE[:-400],
        TWELVE + b"40 0 obj<<" * 9,
    ],
    ids=["header", "header and end", "truncated", "truncated update"],
)
def test_damaged_files(data):
    with pytest.raises(DamagedFileError):
        page_count(source(data))


def test_padding_after_the_end_is_no_damage():
    assert page_count(source(TWELVE + bytes(5000))) == 12


def test_damaged_content_is_not_read_in_part():
    packed = bytearray(zlib.compress(WORDS))
    assert "word11" in lines_of(raw_pdf(bytes(packed), stream=b"/Filter/FlateDecode"))[0]
    packed[len(packed) // 2] ^= 0x55
    with pytest.raises(DamagedFileError):
        read(source(raw_pdf(bytes(packed), stream=b"/Filter/FlateDecode")))


def test_a_stream_without_its_beginning_or_with_stray_bytes_is_damage():
    at = TWELVE.index(b"stream\n")
    for start in (at - 20, at + 20):
        with pytest.raises(DamagedFileError):
            read(source(TWELVE[:start] + b"\xff" * 30 + TWELVE[start + 30 :]))


def test_untidy_streams_are_no_damage():
    without_checksum = raw_pdf(zlib.compress(WORDS)[:-4], stream=b"/Filter/FlateDecode")
    holding_a_pdf = raw_pdf(
        WORDS, more=[b"<</Length %d>>stream\n%s\nendstream" % (len(TWELVE), TWELVE)]
    )
    for data in (without_checksum, holding_a_pdf):
        assert "word11" in lines_of(data)[0]
    assert lines_of(raw_pdf(b"", stream=b"/Filter/FlateDecode")) == []


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1_000_000)
    started = time.monotonic()
    with pytest.raises(LimitError, match="MAX_EXPANDED_BYTES"):
        read(source(raw_pdf(zlib.compress(b" " * 2_000_000), stream=b"/Filter/FlateDecode")))
    monkeypatch.setattr(limits, "MAX_PAGES", 11)
    with pytest.raises(LimitError, match="12 pages"):
        page_count(source(TWELVE))
    assert time.monotonic() - started < 2


def test_corrupted_copies_are_read_or_refused_by_name(capfd):
    chance, refusals = random.Random(1), 0
    for original in (TWELVE, scanned_pdf("a"), drawn_pdf(form)):
        for _ in range(30):
            data, at = bytearray(original), chance.randrange(9, len(original))
            data[at : at + 200] = chance.randbytes(200)
            try:
                dispatch.read(source(bytes(data), "broken.pdf"))
            except FileError as error:
                assert error.name == "broken.pdf"
                refusals += 1
    assert refusals
    assert capfd.readouterr().err == ""


def test_many_threads_at_once():
    def work(_):
        file = source(TWELVE)
        return read(file).parts, select_pages(file, "2-4"), render_page(file, 3).payload.data

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(16))) == {work(0)}
