import csv
import io
import json
import pickle
import random
import re
from collections import Counter
from functools import cache
from itertools import count, pairwise

import pytest
from make_documents import doc, docx, dot, eml, epub, msg, odf, pptx, tarred, xlsx, zipped
from make_media import drawn_pdf, image, pdf, place, saved, scanned_pdf, write
from make_sound import recording, tone
from PIL import Image

from filecontent import (
    ChatMessage,
    FileContent,
    Profile,
    Store,
    prepare,
    select_pages,
    split,
    to_text,
)
from filecontent.convert import blob_of, register_reader
from filecontent.errors import ContextLengthError, InvalidInputError, InvalidTypeError

CLAUDE, LOCAL = "anthropic/claude-haiku-4-5", "ollama/llama3"
QUESTION = "Which suppliers are named in this file, and what does each of them owe us in total?"
WORD = re.compile(r"w\d+z")


def limited(model, **limits):
    profile = Profile.of(model)
    return (profile.replace(types=()) if model == LOCAL else profile).replace(**limits)


def file_of(data, name, **options):
    data = data.encode() if isinstance(data, str) else data
    return FileContent.from_bytes(data, filename=name, **options)


def parts_of(file, model=LOCAL, max_tokens=None, **limits):
    """The parts and their deliveries, once each is seen to fit."""
    profile = limited(model, **limits)
    parts = split(file, model, profile=profile, max_tokens=max_tokens)
    requests = [prepare([part, QUESTION], model, profile=profile) for part in parts]
    for request in requests:
        assert request._fitted.planned_tokens() <= (profile.context_tokens or 10**9) * 7 // 8
        assert request.report[0].tokens <= (max_tokens or 10**9)
    return parts, [request.report[0] for request in requests]


def texts_of(file, max_tokens):
    return [to_text(part) for part in parts_of(file, max_tokens=max_tokens)[0]]


@cache
def sample(name):
    """A file in which no word stands twice."""
    chance, numbers = random.Random(name), count()

    def words(most):
        return " ".join(f"w{next(numbers)}z" for _ in range(chance.randint(1, most)))

    def prose(paragraphs=24):
        return [words(chance.choice([8, 60, 60, 900])) + "." for _ in range(paragraphs)]

    def rows(length=300):
        return [["item", "note", "amount"], *([words(1), words(6), n] for n in range(length))]

    def table():
        return [list(map(str, row)) for row in rows(90)]

    def pages(length=14):
        return pdf(*("\n".join(words(7) for _ in range(36)) for _ in range(length)))

    def tagged(tag):
        return "".join(f"<{tag}>{text}</{tag}>" for text in prose())

    def sheet():
        cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
        cells = (f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows())
        return f'<table:table table:name="Stock">{"".join(cells)}</table:table>'

    def members():
        inner = zipped({"deep.txt": "\n".join(prose(8))})
        return {
            "a.txt": words(9).encode(),
            "b.pdf": pages(5),
            "c.zip": inner,
            "d.xlsx": xlsx(rows()),
        }

    def lines(separator):
        return "\n".join(separator.join(row) for row in table() + table()[1:] + table()[1:])

    fenced = "```python\n{}\n```".format("\n".join(words(5) for _ in range(200)))
    makers = {
        "txt": lambda: "\n\n".join(prose()),
        "json": lambda: str([words(3) for _ in range(1500)]).replace("'", '"').replace(" ", "-"),
        "md": lambda: "\n\n".join([*(f"# {words(3)}\n\n{text}" for text in prose()), fenced]),
        "csv": lambda: lines(";"),
        "tsv": lambda: lines("\t"),
        "html": lambda: f"<html>{tagged('p')}<ul>{tagged('li')}</ul></html>",
        "rtf": lambda: r"{\rtf1 " + r"\par ".join(prose()) + "}",
        "pdf": pages,
        "docx": lambda: docx(*prose(12), dot(), table(), dot("blue"), *prose(12)),
        "doc": lambda: doc(*((b"", text + "\r") for text in prose())),
        "odt": lambda: odf("text", tagged("text:p")),
        "epub": lambda: epub(tagged("p"), tagged("p")),
        "pptx": lambda: pptx(*prose(), picture=dot()),
        "xlsx": lambda: xlsx(rows(), Second=rows(5), Third=rows()),
        "ods": lambda: odf("spreadsheet", sheet()),
        "zip": lambda: zipped(members()),
        "tar": lambda: tarred(members()),
        "eml": lambda: eml("\n\n".join(prose(8)), members()),
        "msg": lambda: msg("\n\n".join(prose()), {"a.pdf": pages(3)}),
    }
    return file_of(makers[name.partition(".")[2]](), name)


FORMATS = "txt json md csv tsv html rtf pdf docx doc odt epub pptx xlsx ods zip tar eml msg"


@pytest.mark.parametrize(("model", "window"), [(LOCAL, 900), (LOCAL, 4096), (CLAUDE, 6000)])
@pytest.mark.parametrize("extension", FORMATS.split())
def test_every_word_is_in_one_part_and_every_part_fits(extension, model, window):
    file = sample(f"sample.{extension}")
    parts, deliveries = parts_of(file, model, context_tokens=window)
    words = WORD.findall(to_text(file))
    assert len(words) > 1000 and len(parts) > 1
    assert [word for part in parts for word in WORD.findall(to_text(part))] == words
    assert len({part.filename for part in parts}) == len(parts)
    assert all(part.filename.startswith(f"sample.{extension}, ") for part in parts)
    assert sum(delivery.tokens for delivery in deliveries) > 0.3 * window * (len(parts) - 1)


@pytest.mark.parametrize("cap", [200, 1000])
@pytest.mark.parametrize("name", ["sample.md", "sample.eml"])
def test_long_names_and_inner_markers_count_toward_a_cap(name, cap):
    assert len(parts_of(sample(name), CLAUDE, max_tokens=cap)[0]) > 5


def test_what_fits_is_left_alone():
    for name in ("sample.pdf", "sample.zip", "sample.docx"):
        assert split(sample(name), CLAUDE)[0] is sample(name)
    assert split(sample("sample.txt"), LOCAL, profile=Profile()) == [sample("sample.txt")]


def test_even_lines_fill_the_parts():
    file = file_of("The same words are on every line.\n" * 4000, "a.log")
    _, deliveries = parts_of(file, CLAUDE, max_tokens=2000)
    assert min(delivery.tokens for delivery in deliveries[:-1]) > 1800


def test_a_pdf_stays_a_pdf_and_keeps_its_page_numbers():
    file = file_of(pdf(*(f"Text {n}" for n in range(1, 26))), "report.pdf")
    parts, deliveries = parts_of(file, CLAUDE, max_pages=10)
    assert [part.filename for part in parts] == [
        f"report.pdf, pages {pages}" for pages in ("1-10", "11-20", "21-25")
    ]
    assert {delivery.sent_as for delivery in deliveries} == {"native"}
    assert to_text(parts[1]).startswith("[Page 11]\nText 11")
    again = parts_of(parts[1], CLAUDE, max_pages=5)[0][1]
    assert again.filename.endswith("pages 16-20") and "[Page 16]\nText 16" in to_text(again)
    [_, sent] = prepare([QUESTION, parts[1]], "openai/gpt-5").json()["input"][0]["content"][-2:]
    assert sent["filename"].endswith(".pdf")


def test_a_pdf_is_cut_by_the_bytes_that_its_pages_really_have():
    def heavy(n):
        return lambda canvas: place(canvas, image(100 + n, 100, noise=True), 50, 50, 200, 200)

    light = [lambda canvas: write(canvas, "Light")] * 40
    file = file_of(drawn_pdf(*light, *map(heavy, range(6))), "a.pdf")
    parts, deliveries = parts_of(file, CLAUDE, max_pdf_bytes=100_000)
    assert {delivery.sent_as for delivery in deliveries} == {"native"}
    assert len(parts) <= 4 and all(part.size <= 100_000 for part in parts)


def test_a_page_that_is_too_large_goes_as_text():
    parts, deliveries = parts_of(sample("sample.pdf"), CLAUDE, max_tokens=300)
    assert {delivery.sent_as for delivery in deliveries} == {"text"}
    assert all(to_text(part).startswith("[Page ") for part in parts)


def test_the_bytes_of_a_request_limit_text_too():
    parts, _ = parts_of(file_of('"é"\n' * 20_000, "a.txt"), CLAUDE, max_request_bytes=40_000)
    assert sum(to_text(part).count("é") for part in parts) == 20_000 and len(parts) < 7


def test_slides_and_sections_stay_whole():
    texts = [f"first{n} " + "filler " * 60 + f"last{n}" for n in range(12)]
    slides = file_of(pptx(*texts), "deck.pptx")
    sections = file_of(
        "".join(f"# Title {t[:7]}\n\n{t[7:200]}\n\n{t[200:]}\n\n" for t in texts), "a.md"
    )
    for file in (slides, sections):
        for text in texts_of(file, 600):
            assert re.findall(r"first(\d+)", text) == re.findall(r"last(\d+)", text)
    assert re.fullmatch(
        r"deck\.pptx, slides 1-\d", split(slides, LOCAL, max_tokens=600)[0].filename
    )
    assert "a.md, section “Title first0” to " in split(sections, LOCAL, max_tokens=600)[0].filename


def test_a_sheet_repeats_its_title_and_header_and_says_where_it_goes_on():
    rows = [["Sales"], [], ["Region", 2023, 2024], *([f"r{n}\nx", n, n] for n in range(4, 400))]
    parts, _ = parts_of(file_of(xlsx(rows), "a.xlsx"), max_tokens=700)
    assert len(parts) > 3
    for part in parts[1:]:
        row = re.fullmatch(r"a\.xlsx, sheet Sheet, rows (\d+)-\d+", part.filename)[1]
        start = f'## Sheet: Sheet\nSales\n\nRegion,2023,2024\n[row {row}]\n"r{row}\nx",{row},'
        assert to_text(part).startswith(start)


@pytest.mark.parametrize("taken", ["part", "selection"])
def test_some_of_a_workbook_that_is_split_keeps_its_header_and_row_numbers(taken):
    rows = [["Region", "Sum"], *([f"r{n}\nx", n] if n % 7 else [] for n in range(2, 900))]
    file = file_of(xlsx(rows, Other=[["a"]]), "a.xlsx")
    some = select_pages(file, "1") if taken == "selection" else parts_of(file, LOCAL, 3000)[0][1]
    texts = texts_of(some, 600)
    assert len(texts) > 3
    for text in texts[1:]:
        assert re.match(r'## Sheet: Sheet\nRegion,Sum\n\[row (\d+)\]\n"r\1\n', text)
    assert re.findall(r"r\d+", "".join(texts)) == re.findall(r"r\d+", to_text(some))


def test_a_part_that_is_split_again_is_cut_between_its_members():
    members = {f"{n}.txt": f"Title {n}\n\n" + "word " * 150 for n in range(30)}
    part = parts_of(file_of(zipped(members), "a.zip"), max_tokens=3000)[0][0]
    texts = texts_of(part, 600)
    assert len(texts) > 2
    assert all(text.startswith("<file name=") and text.endswith("</file>") for text in texts)


@pytest.mark.parametrize("indent", [None, 2])
def test_json_is_cut_between_its_records(indent):
    records = [{"tags": [{"a": n}, {"b": 'x"}, {'}], "id": n} for n in range(300)]
    texts = texts_of(file_of(json.dumps(records, indent=indent), "a.json"), 700)
    found = [json.loads(f"[{text.strip('[], ' + chr(10))}]") for text in texts]
    assert len(found) > 3 and [record for some in found for record in some] == records


def test_the_parts_of_a_csv_are_csv():
    rows = [["name", "note"], *([f'{n}" pipe', f"a;b\n\nc {n}"] for n in range(300))]
    csv.writer(written := io.StringIO(), delimiter=";").writerows(rows)
    parts, _ = parts_of(file_of(written.getvalue(), "a.csv"), max_tokens=500)
    tables = [list(csv.reader(io.StringIO(part.data.decode()), delimiter=";")) for part in parts]
    assert {part.mime_type for part in parts} == {"text/csv"} and len(parts) > 3
    assert all(table[0] == rows[0] for table in tables)
    assert [row for table in tables for row in table[1:]] == rows[1:]


def test_a_csv_in_a_guessed_encoding_stays_csv_and_says_so():
    rows = [f"{n};Müller, Straße {n};café à {n} €" for n in range(400)]
    file = file_of("\n".join(["Nr;Empfänger;Gebühr", *rows]).encode("cp1252"), "a.csv")
    parts, deliveries = parts_of(file, max_tokens=1500)
    assert {part.mime_type for part in parts} == {"text/csv"} and len(parts) > 3
    lines = [part.data.decode("cp1252").splitlines() for part in parts]
    assert [line for some in lines for line in some[1:]] == rows
    assert all("is a guess" in delivery.lost[0] for delivery in deliveries)


def test_a_loss_goes_only_with_its_page():
    def page(n):
        def draw(canvas):
            write(canvas, "\n".join([f"Some words that fill page {n}."] * 20))
            if n == 1:
                place(canvas, image(200, 200, noise=True), 50, 50, 200, 200)

        return draw

    _, (first, *others) = parts_of(file_of(drawn_pdf(*map(page, range(1, 7))), "a.pdf"), LOCAL, 500)
    assert first.lost and others and not any(delivery.lost for delivery in others)


def test_a_long_text_is_cut_between_lines_and_may_be_a_path(tmp_path):
    text = "😀" + "\n".join(f"Request {n} was served" for n in range(50_000))
    (path := tmp_path / "a.log").write_bytes(text.encode())
    parts = split(path, CLAUDE, cache=tmp_path / "cache")
    assert len(parts) > 1 and "\n".join(part.data.decode() for part in parts) == text


def test_the_attachments_of_a_pdf_follow_its_pages():
    import pypdfium2

    with pypdfium2.PdfDocument(pdf(*"abcde")) as document:
        document.new_attachment("note.txt").set_data(b"Attached words")
        document.save(written := io.BytesIO())
    parts, _ = parts_of(file_of(written.getvalue(), "a.pdf"), CLAUDE, max_pages=3)
    assert ["Attached words" in to_text(part) for part in parts] == [False, False, True]


def test_a_first_row_of_data_is_not_repeated():
    text = "".join(f"{n},pear,{n * 3}\n" for n in range(1000))
    assert "\n".join(texts_of(file_of(text, "a.csv"), 800)) == text.strip()


def test_a_cell_that_is_too_large_goes_on_in_its_column():
    long = " ".join(f"w{n}z," for n in range(1500))
    sheet = texts_of(file_of(f'id,text,n\n1,"{long}",5\n2,short,6\n', "a.csv"), 600)
    cells = [row[1] for text in sheet for row in list(csv.reader(io.StringIO(text)))[1:]]
    assert "".join(cells) == long + "short"
    table = texts_of(file_of(docx([["id", "text"], ["1", long], ["2", "short"]]), "a.docx"), 600)
    rows = [text.splitlines() for text in table]
    assert len(rows) > 3 and all(lines[0] == rows[0][0] and "---" in lines[1] for lines in rows)
    cells = [line.split("|")[2] for lines in rows for line in lines[2:]]
    assert WORD.findall(" ".join(cells)) == WORD.findall(long)


def test_code_stays_fenced():
    code = "\n".join(f"x{n} = {n}" for n in range(600))
    for file in (
        file_of(f"```python\n{code}\n```", "a.md"),
        file_of(f"<html><pre>{code}</pre></html>", "a.html"),
    ):
        texts = texts_of(file, 500)
        assert all(text.startswith("```") and text.endswith("\n```") for text in texts)
        assert "\n".join(line for t in texts for line in t.splitlines()[1:-1]) == code


@pytest.mark.parametrize(
    "text", ["x" * 9000, "漢字を読む。" * 700, "e\u0301" * 3000, "%PDF-" * 999]
)
def test_text_without_spaces_is_cut_too(text):
    texts = texts_of(file_of("a" + text, "a.txt"), 300)
    assert "".join(texts) == "a" + text and not any(t.startswith("\u0301") for t in texts)
    assert "。" not in text or all(t.endswith("。") for t in texts)


def test_pictures_stay_with_their_text():
    colours = ["red", "green", "blue", "black", "gray"]
    file = file_of(docx(*(x for c in colours for x in (f"It is {c}.", dot(c)))), "a.docx")
    parts, deliveries = parts_of(file, CLAUDE, max_images=2)
    assert [(d.images, d.lost) for d in deliveries] == [(2, []), (2, []), (1, [])]
    assert to_text(parts[1]).split("\n")[:2] == ["It is blue.", "[picture 3: not shown]"]


def test_a_picture_that_is_used_again_is_in_each_part():
    file = file_of(pptx(*["filler " * 100] * 12, picture=dot()), "a.pptx")
    _, deliveries = parts_of(file, CLAUDE, max_tokens=900)
    assert len(deliveries) > 1 and all((d.images, d.lost) == (1, []) for d in deliveries)


@pytest.mark.parametrize("model", [LOCAL, CLAUDE])
def test_a_scan_is_recognised_once_if_no_legible_page_can_be_shown(model):
    seen = []
    file = file_of(scanned_pdf(*"abcdef"), "scan.pdf")
    for kind in ("image/png", "image/jpeg"):
        register_reader(kind, lambda picture: seen.append(picture) or f"w{len(seen)}z " * 80)
    try:
        parts, deliveries = parts_of(file, model, max_tokens=900)
        words = Counter(word for part in parts for word in WORD.findall(to_text(part)))
    finally:
        for kind in ("image/png", "image/jpeg"):
            register_reader(kind, None)
    assert len(seen) == 6 and list(words.values()) == [80] * 6 and len(parts) > 1
    assert all("all but the text of" in delivery.lost[0] for delivery in deliveries)


def test_a_scan_goes_as_pictures_to_a_model_that_sees():
    file = file_of(scanned_pdf(*"abcde"), "scan.pdf")
    parts, deliveries = parts_of(file, CLAUDE, types={"image/png", "image/jpeg"}, max_images=2)
    assert [delivery.images for delivery in deliveries] == [2, 2, 1]
    assert parts[1].filename == "scan.pdf, pages 3-4"


def test_a_tiff_is_cut_between_its_pages():
    first, *others = (Image.new("L", (20, 20), 60 * n) for n in range(3))
    file = file_of(saved(first, "TIFF", save_all=True, append_images=others), "fax.tif")
    parts, deliveries = parts_of(file, CLAUDE, max_images=2)
    assert [part.filename for part in parts] == ["fax.tif, pages 1-2", "fax.tif, page 3"]
    assert [d.images for d in deliveries] == [2, 1] and parts[1].mime_type == "image/png"


def test_what_was_lost_reaches_the_reports():
    members = {"a.txt": "word " * 2000, "b.bin": bytes(range(256)), "c.docx": docx("See", dot())}
    lost = {
        note
        for d in parts_of(file_of(zipped(members), "a.zip"), max_tokens=900)[1]
        for note in d.lost
    }
    assert {note.partition(":")[0] for note in lost} == {"b.bin", "c.docx"}


def test_members_keep_their_names_and_forms():
    file = file_of(zipped({"a.pdf": pdf(*"abcde"), "b.txt": "word " * 10}), "a.zip")
    parts, deliveries = parts_of(file, CLAUDE, max_tokens=6000)
    assert len(parts) > 1 and parts[0].filename.startswith("a.zip, a.pdf, pages 1-")
    assert all("sent as it is" in str(delivery) for delivery in deliveries)


def test_sound_is_cut_at_pauses(extras):
    pytest.importorskip("faster_whisper")
    from filecontent.convert.sound import recording_facts

    file = file_of(recording(*[tone(4), tone(1) * 0] * 12), "talk.wav")
    parts, deliveries = parts_of(file, "gemini/gemini-2.5-flash", max_tokens=800)
    assert len(parts) > 2 and {delivery.sent_as for delivery in deliveries} == {"native"}
    times = [re.findall(r"(\d+):(\d+)", part.filename) for part in parts]
    assert all(a[1] == b[0] and int(a[1][1]) % 5 in (4, 0) for a, b in pairwise(times))
    assert sum(recording_facts(blob_of(p)).seconds for p in parts) == pytest.approx(60, abs=0.6)


def test_parts_are_ordinary_files(tmp_path):
    file = file_of(sample("sample.docx").data, "a.docx", extra={"mine": [1]})
    parts = split(file, CLAUDE, max_tokens=2000)
    assert all(part.extra == {"mine": [1]} for part in parts)
    assert pickle.loads(pickle.dumps(parts)) == parts
    copies = [FileContent.from_dict(part.to_dict()) for part in parts]
    assert list(map(to_text, copies)) == list(map(to_text, parts))
    store = Store(tmp_path / "chats")
    store.save("chat", [message := ChatMessage.from_user(content_parts=parts)])
    assert store.load("chat") == [message]


def test_a_cap_that_makes_no_sense_is_an_error():
    for cap, error in ((0, InvalidInputError), ("9", InvalidTypeError), (5, ContextLengthError)):
        with pytest.raises(error, match="max_tokens"):
            split(sample("sample.txt"), LOCAL, max_tokens=cap)


@pytest.mark.parametrize("rule", ["~~~~~", "~~~^^^ " + "word " * 2000], ids=["short", "long"])
def test_a_line_that_passes_for_a_fence_is_kept_as_it_is(rule):
    text = f"Notes\n{rule}\n" + "\n".join(f"entry w{n}z" for n in range(600))
    joined = "\n".join(texts_of(file_of(text, "a.txt"), 500))
    assert joined.startswith(f"Notes\n{rule[:100]}") and "`" not in joined
    assert WORD.findall(joined) == WORD.findall(text) and joined.count("word") == text.count("word")
