"""The files that are timed. They are generated from fixed seeds."""

import io
import random
import zipfile
import zlib
from itertools import islice

import openpyxl
from docx import Document
from PIL import Image, ImageFilter

WORDS = "the ledger of each quarter shows revenue and costs by region".split()


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=12))


def pdf(pages, size=0, seed=0):
    """Pages of text that share `size` bytes of pictures."""
    rng = random.Random(pages + size + seed)
    side = int((size / pages / 3) ** 0.5)
    kids = b" ".join(b"%d 0 R" % (4 + 3 * n) for n in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (pages, kids),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n in range(pages):
        lines = "".join(f"({sentence(rng)})'" for _ in range(40))
        drawing = "200 0 0 150 60 30 cm /I Do" if side else ""
        text = zlib.compress(f"BT /F 11 Tf 14 TL 60 760 Td {lines} ET {drawing}".encode())
        pixels = rng.randbytes(3 * side * side)
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R>>/XObject<</I %d 0 R>>>>>>" % (5 + 3 * n, 6 + 3 * n),
            b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(text), text),
            b"<</Subtype/Image/Width %d/Height %d/ColorSpace/DeviceRGB/BitsPerComponent 8"
            b"/Length %d>>stream\n%b\nendstream" % (side, side, len(pixels), pixels),
        ]
    out, table = io.BytesIO(), [b"0000000000 65535 f \n"]
    out.write(b"%PDF-1.4\n")
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % out.tell())
        out.write(b"%d 0 obj\n%b\nendobj\n" % (number, body))
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (
        len(table),
        out.tell(),
    )
    out.write(b"xref\n0 %d\n%b%b" % (len(table), b"".join(table), trailer))
    return out.getvalue()


def photo(width, height):
    """Soft shapes with grain, which compresses about as a photograph does."""
    rng = random.Random(width)
    shapes = Image.frombytes("RGB", (40, 30), rng.randbytes(3600)).resize(
        (width, height), Image.BICUBIC
    )
    grain = Image.frombytes("L", (width, height), rng.randbytes(width * height)).filter(
        ImageFilter.SMOOTH
    )
    return saved(
        lambda out: Image.blend(shapes, grain.convert("RGB"), 0.15).save(out, "JPEG", quality=90)
    )


def records(count):
    rng = random.Random(count)
    for n in range(count):
        yield [n, rng.choice(WORDS), rng.random() * 1000, rng.randrange(99), f"item {n}"]


def sheet(rows, header=(), sheets=1):
    """The sheets share the rows."""
    book, left = openpyxl.Workbook(write_only=True), records(rows)
    for _ in range(sheets):
        page = book.create_sheet()
        if header:
            page.append(header)
        for record in islice(left, rows // sheets):
            page.append(record)
    return saved(book.save)


def open_sheet(rows, columns):
    """An ODS of small numbers. Each row is repeated, or its XML would pass the limit on size."""
    rng, kind = random.Random(rows), "application/vnd.oasis.opendocument.spreadsheet"
    cell = '<table:table-cell office:value-type="float" office:value="{0}"><text:p>{0}</text:p>'
    lines = [
        "".join(cell.format(rng.randrange(1000)) + "</table:table-cell>" for _ in range(columns))
        for _ in range(rows // 1000)
    ]
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    row = '<table:table-row table:number-rows-repeated="1000">{}</table:table-row>'
    content = (
        f"<office:document-content {names}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{"".join(map(row.format, lines))}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )

    def save(out):
        with zipfile.ZipFile(out, "w") as package:
            package.writestr("mimetype", kind)
            package.writestr("content.xml", content, zipfile.ZIP_DEFLATED)

    return saved(save)


def document(paragraphs):
    rng, made = random.Random(paragraphs), Document()
    for _ in range(paragraphs):
        made.add_paragraph(" ".join(sentence(rng) for _ in range(5)))
    return saved(made.save)


def saved(save):
    save(out := io.BytesIO())
    return out.getvalue()


MAKERS = {
    "100KB.pdf": lambda: pdf(3, 97_000),
    "2MB.pdf": lambda: pdf(10, 2_000_000),
    "5MB.pdf": lambda: pdf(10, 5_000_000),
    "10MB.pdf": lambda: pdf(20, 10_000_000),
    "20MB.pdf": lambda: pdf(40, 20_000_000),
    **{f"{n}-pages.pdf": lambda n=n: pdf(n) for n in (10, 100, 1000)},
    **{f"{n}-rows.xlsx": lambda n=n: sheet(n) for n in (2000, 20_000, 200_000)},
    "report.docx": lambda: document(3000),
    "0.5MP.jpg": lambda: photo(800, 600),
    "5MP.jpg": lambda: photo(2560, 1920),
    "48MP.jpg": lambda: photo(8000, 6000),
    "120MP.jpg": lambda: photo(12_640, 9480),
    "20M-cells.ods": lambda: open_sheet(4_000_000, 5),
}


def make(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, maker in MAKERS.items():
        if not (folder / name).exists():
            (folder / name).write_bytes(maker())
