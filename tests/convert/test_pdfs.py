import gc
import io
import random
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from make_media import drawn_pdf, image, pdf, place, raw_pdf, scanned_pdf, source, write
from PIL import Image

from filecontent import FileContent, convert, limits, to_text
from filecontent.convert import pdfs
from filecontent.convert.pdfs import pdf_document, pdf_facts
from filecontent.document import markdown
from filecontent.errors import (
    DamagedFileError,
    FileError,
    InvalidInputError,
    LimitError,
    LockedFileError,
)
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import pages
from filecontent.readers.pdf.rendering import render

TWELVE = pdf(*(f"p{number}" for number in range(1, 13)))


def read(blob):
    return markdown.write(pdf_document(blob, Budget()), blob.payload.size)


def lines_of(data):
    lines = "\n".join(read(source(data)).parts).splitlines()
    return [line for line in lines if line and not line.startswith("[Page ")]


def select_pages(blob, pages):
    return convert.select_pages(FileContent.from_bytes(blob.payload.data), pages).data


def unlock(blob, password):
    return convert.unlock(FileContent.from_bytes(blob.payload.data), password).data


def run_python(code, data):
    prelude = (
        "import sys\n"
        "from filecontent import *\n"
        "from filecontent.convert import blob_of, pdf_facts\n"
        "file = FileContent.from_bytes(sys.stdin.buffer.read())\n"
    )
    done = subprocess.run([sys.executable, "-c", prelude + code], input=data, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def test_counting_the_pages_of_an_ordinary_file_starts_no_worker():
    code = "print(*pdf_facts(blob_of(file)), 'filecontent.workers.process' in sys.modules)"
    assert run_python(code, TWELVE).split() == [b"12", b"False", b"False"]


def test_pdfium_is_never_loaded_in_the_caller():
    code = (
        "from filecontent.convert.pdfs import Budget, pdf_document\n"
        "pdf_document(blob_of(select_pages(unlock(file, ''), '1')), Budget())\n"
        "print([name for name in sys.modules if 'pdfium' in name])"
    )
    assert run_python(code, pdf("a", password="")).strip() == b"[]"


def test_a_file_without_pages_is_damaged_even_after_a_locked_one():
    with pytest.raises(LockedFileError):
        pdf_facts(source(pdf("secret", password="sesame")))
    with pytest.raises(DamagedFileError):
        pdf_facts(source(raw_pdf(b"").replace(b"/Count 1/Kids[3 0 R]", b"/Count 0/Kids[]")))


def with_logo(canvas):
    write(canvas, "words " * 10)
    place(canvas, image(40, 20), 60, 720, 120, 50)


def with_figure(canvas):
    write(canvas, "words " * 10)
    place(canvas, image(40, 20), 100, 200, 200, 150)


@pytest.mark.parametrize("pages_in_a_job", [1, 2, 5])
def test_ranges_join_to_the_reading_of_the_whole(monkeypatch, pages_in_a_job):
    monkeypatch.setattr(pdfs, "_PAGES_IN_A_RANGE", pages_in_a_job)
    blob = source(drawn_pdf(*[with_logo, with_logo, with_figure] * 3, form))
    joined, whole = read(blob), markdown.write(pages.read(blob, Budget()))
    texts = ["\n".join(map(str, reading.parts)) for reading in (joined, whole)]
    assert texts[0] == texts[1]
    assert joined.lost == whole.lost == ("logos or icons on page 1",)


def test_the_limit_on_characters_is_for_the_whole_file(monkeypatch):
    monkeypatch.setattr(pdfs, "_PAGES_IN_A_RANGE", 1)
    lines = [" ".join([f"line{number}"] * 12) for number in range(10)]
    data = pdf(*["\n".join(lines * 4)] * 6)
    room_needed = len("".join(read(source(data)).parts)) - len(data)
    monkeypatch.setattr(limits, "MAX_CHARACTERS", room_needed + 10)
    assert " ".join(lines_of(data)).split() == " ".join(lines * 24).split()
    monkeypatch.setattr(limits, "MAX_CHARACTERS", room_needed - 100)
    with pytest.raises(LimitError, match="MAX_CHARACTERS"):
        read(source(data))


def test_forms_that_multiply_end_at_the_memory_limit(monkeypatch, capfd):
    def form_using(number):
        content = b"/X Do " * 10 if number < 12 else b"BT /F 9 Tf (many) Tj ET"
        resources = b"/Resources<</XObject<</X %d 0 R>>>>" % (number + 1)
        head = b"<</Subtype/Form/BBox[0 0 99 99]%s/Length %d>>" % (resources, len(content))
        return b"%sstream\n%s\nendstream" % (head, content)

    data = raw_pdf(b"/X Do", more=[form_using(number) for number in range(5, 13)])
    data = data.replace(b"/Resources<</Font", b"/Resources<</XObject<</X 5 0 R>>/Font")
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 300 * 1024**2)
    with pytest.raises(LimitError, match="MAX_MEMORY_BYTES"):
        to_text(FileContent.from_bytes(data))
    assert capfd.readouterr() == ("", "")
    assert lines_of(pdf("next")) == ["next"]


def test_a_reading_does_not_keep_its_file_alive():
    gc.disable()
    try:
        blob = source(scanned_pdf("a"))
        reading, payload = read(blob), weakref.ref(blob.payload)
        del blob
        assert (payload(), reading.pages) == (None, ["page 1"])
    finally:
        gc.enable()


def test_a_locked_file_says_how_to_open_it():
    locked = source(pdf("secret", password="sésame"))
    with pytest.raises(LockedFileError, match=r"unlock\(file, password\), or FILECONTENT_PASSWORD"):
        pdf_facts(locked)
    with pytest.raises(LockedFileError, match="wrong") as refusal:
        unlock(locked, "hunter2")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("password", ["sesame", ""])
def test_unlocking_removes_all_encryption(password):
    opened = unlock(source(pdf("secret", password=password)), password)
    assert b"/Encrypt" not in opened
    assert not pdf_facts(source(opened)).is_encrypted
    assert lines_of(opened) == ["secret"]


def test_an_owners_password_does_not_stop_reading():
    data = pdf("open", password="")
    assert pdf_facts(source(data)).is_encrypted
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
    assert render(source(selection), 0).payload == render(source(data), 1).payload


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
        page = Image.open(io.BytesIO(render(source(version), 0).payload.data))
        assert page.convert("L").getextrema()[0] < 64


def test_copies_are_the_same_in_another_process_and_hold_no_time():
    locked = pdf("a", "b", password="")
    code = "sys.stdout.buffer.write(select_pages(file, '2').data + unlock(file, '').data)"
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
        pdf_facts(source(data))


def test_padding_after_the_end_is_no_damage():
    assert pdf_facts(source(TWELVE + bytes(5000))).pages == 12


def test_too_many_pages(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 11)
    with pytest.raises(LimitError, match="12 pages"):
        pdf_facts(source(TWELVE))


def test_corrupted_copies_are_read_or_refused_by_name(capfd):
    chance, refusals = random.Random(1), 0
    for original in (TWELVE, scanned_pdf("a"), drawn_pdf(form)):
        for _ in range(30):
            data, at = bytearray(original), chance.randrange(9, len(original))
            data[at : at + 200] = chance.randbytes(200)
            try:
                to_text(FileContent.from_bytes(bytes(data), filename="broken.pdf"))
            except FileError as error:
                assert error.name == "broken.pdf"
                refusals += 1
    assert refusals
    assert capfd.readouterr().err == ""


def test_many_threads_at_once():
    def work(_):
        file = source(TWELVE)
        return read(file).parts, select_pages(file, "2-4")

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(work, range(16))) == {work(0)}
