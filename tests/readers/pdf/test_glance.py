import random
import zlib

import pypdfium2
import pytest
from corpus import ENTRIES, FOLDER
from make_media import pdf, raw_pdf

from filecontent.readers.pdf.page_count import page_count

CATALOG = b"<</Type/Catalog/Lang(a (b) \\) >>)/Names<</Pages 9 0 R>>/Pages 2 0 R>>"
PAGE = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9.5 9]>>"


def tree(count):
    return b"<</Type/Pages/Count %d/Kids[%s]>>" % (count, b"3 0 R " * count)


def with_table(objects, data=b"%PDF-1.7\n", trailer=b""):
    """The objects, added to the data as an update if it has some already."""
    if b"startxref" in data:
        trailer += b"/Prev " + data.split()[-2]
    table = b"xref\n0 1\n0000000000 65535 f \n"
    for number, body in objects.items():
        table += b"%d 1\n%010d 00000 n \n" % (number, len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    ending = b"trailer\n<</Size 6/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (trailer, len(data))
    return data + table + ending


def stream(number, entries, content):
    packed = zlib.compress(content)
    head = b"%d 0 obj<<%s/Filter/FlateDecode/Length %d>>" % (number, entries, len(packed))
    return b"%sstream\r\n%s\nendstream\nendobj\n" % (head, packed)


def with_streams(count, *, predicts=False, padding=0):
    index = b"1 0 2 %d 3 %d " % (len(CATALOG), len(CATALOG + tree(count)))
    objects = index + CATALOG + tree(count) + PAGE + b" " * padding
    data = b"%PDF-1.7\n" + stream(4, b"/Type/ObjStm/N 3/First %d" % len(index), objects)
    entries = [(2, 4, 0), (2, 4, 1), (2, 4, 2), (1, 9, 0), (1, len(data), 0)]
    rows = [bytes([kind, *place.to_bytes(2), rest]) for kind, place, rest in entries]
    head = b"/Type/XRef/Size 6/Index[1 2 3 3]/W[1 2 1]/Root 1 0 R"
    if predicts:
        head += b"/DecodeParms<</Predictor 12/Columns 4>>"
        rows = [
            bytes([2, *((a - b) % 256 for a, b in zip(row, above, strict=True))])
            for row, above in zip(rows, [bytes(4), *rows], strict=False)
        ]
    return data + stream(5, head, b"".join(rows)) + b"startxref\n%d\n%%%%EOF\n" % len(data)


PLAIN = with_table({1: CATALOG, 2: tree(3), 3: PAGE})
ORDINARY = {
    "table": PLAIN,
    "with comments": pdf("a", "b", "c"),
    "updated": with_table({2: tree(3)}, with_table({1: CATALOG, 2: tree(1), 3: PAGE})),
    "streams": with_streams(3),
    "predicted": with_streams(3, predicts=True),
    "streams updated": with_table({2: tree(3)}, with_streams(5)),
}
UNUSUAL = {
    "encrypted": pdf("a", password=""),
    "encrypted in escapes": with_table({3: PAGE}, PLAIN, b"/Encr#79pt 3 0 R"),
    "no index": raw_pdf(b""),
    "wrong offsets": PLAIN.replace(b"1.7\n", b"1.7\n%moved\n"),
    "own predecessor": with_table({}, trailer=b"/Prev 9"),
    "endless nesting": with_table({1: b"<</A" + b"[" * 100_000}),
    "bomb": with_streams(3, padding=20_000_000),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_files_are_counted_as_pdfium_counts_them(kind):
    assert page_count(ORDINARY[kind]) == len(pypdfium2.PdfDocument(ORDINARY[kind])) == 3


@pytest.mark.parametrize("kind", UNUSUAL)
def test_the_rest_is_left_to_pdfium(kind):
    assert page_count(UNUSUAL[kind]) is None


def test_corruption_raises_nothing():
    chance, counts = random.Random(1), set()
    for original in list(ORDINARY.values()) * 300:
        at = chance.randrange(len(original))
        stray = chance.choice(
            [b"[", b"]", b"<<", b">>", b"<<>>", b"[/A]", b"(", b"-1", b" 0 ", b""]
        )
        counts.add(page_count(original[:at] + stray + original[at + len(stray) + at % 2 :]))
    assert {3, None} <= counts


@pytest.mark.parametrize(
    "entry", [e for e in ENTRIES if e["mime"] == "application/pdf"], ids=lambda e: e["file"]
)
def test_real_files(entry):
    data = (FOLDER / entry["file"]).read_bytes()
    assert page_count(data) == (None if b"/Encrypt" in data else entry["pages"])
