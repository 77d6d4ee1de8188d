"""The page on which people check a batch's values."""

import base64
import hashlib
import io
import json
import shutil
from pathlib import Path

import lxml.html
import pytest
from PIL import Image
from servers import provider_reply

from filecontent import FileContent
from filecontent.batch import run_batch
from filecontent.batch.review import is_review, write_review
from filecontent.document.places import Place
from filecontent.errors import MissingFileError, UnreadablePathError
from filecontent.evidence.model import Evidence

EXAMPLES = Path(__file__).parents[2] / "examples"
INVOICE = FileContent.from_file_path(EXAMPLES / "invoice.pdf")
ON_PAGE = Place("invoice.pdf", page=1, box=(0.1, 0.1, 0.5, 0.14))
IN_SHEET = Place("invoice.pdf", sheet="May", cells="B7")


def cited(quote, status="found", place=IN_SHEET, **key):
    places = (place,) if status in ("found", "derived") else ()
    return Evidence(quote, places, status).to_dict() | key


def result(answer, *evidence, source="in/invoice.pdf", **rest):
    line = {"source": source, "sha256": INVOICE.sha256, "answer": answer, "evidence": evidence}
    line["name"] = "invoice.pdf"
    return line | {"model": "openai:gpt-5", "time": "2027-01-04T10:30:00+01:00"} | rest


TOTAL = result({"total": 1284.5}, cited("Total due: $1,284.50", place=ON_PAGE, field="total"))


@pytest.fixture
def review(tmp_path):
    def written(*results, load=lambda _: INVOICE):
        write_review(str(tmp_path / "review.html"), iter(results), load)
        return lxml.html.document_fromstring((tmp_path / "review.html").read_bytes())

    return written


def texts(page, path):
    return [" ".join(" ".join(element.itertext()).split()) for element in page.xpath(path)]


def test_a_value_stands_beside_its_crop(review):
    page = review(TOTAL)
    assert texts(page, "//details//tr") == ["total 1284.5 Found page 1 · Total due: $1,284.50"]
    (url,) = page.xpath("//details//tr//img/@src")
    picture = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert picture.width > picture.height
    (header,) = texts(page, "//h1/..")
    assert "1 file · openai:gpt-5 · 2027-01-04 09:30 UTC" in header
    assert "shows where a value stands, and not that it is the right one" in header


def test_failed_and_doubtful_files_come_first_and_keep_their_order(review):
    fine = [TOTAL | {"source": f"fine{n}"} for n in range(12)]
    page = review(
        *fine,
        result({"a": 1}, cited("a 1", "missing", field="a"), source="invented"),
        result({"a": 1}, source="unquoted"),
        result("Yes.", source="no sources"),
        TOTAL | {"source": "partial", "lost": ["page 2"]},
        {"source": "broken", "error": "It is damaged."},
        load=lambda _: None,
    )
    first = ["broken", "invented", "unquoted", "no sources", "partial"]
    assert texts(page, "//summary/b") == first + [one["source"] for one in fine]
    assert texts(page, "//nav/a") == ["1 Failed", "4 To check", "12 Nothing flagged"]
    assert texts(page, "//details/p[@class!='prose']")[:2] == [
        "It is damaged.",
        "Not sent to the model: page 2",
    ]


def test_every_value_is_shown_with_its_status_in_words_and_doubts_first(review):
    answer = {"note": None, "paid": False, "lines": [{"sum": 0}], "tax": 2, "to": "Al", "due": 9}
    page = review(
        result(
            answer,
            cited("Unpaid", "derived", field="paid"),
            cited("Sum 0", field="lines.0.sum"),
            cited("Tax 2", "unchecked", field="tax"),
            cited("Due 9", "missing", field="due"),
        )
    )
    assert texts(page, "//details//th | //details//td[1]") == [
        *("due 9", "Not in the file", "to Al", "No quote", "tax 2", "Unchecked"),
        *("paid false", "Derived", "lines.0.sum 0", "Found", "note", "Empty"),
    ]
    assert texts(page, "//details//tr[@class='found']/td[2]") == ["Sum 0 sheet May, cell B7"]
    assert texts(page, "//summary/span") == ["4 to check"]


def test_values_with_one_quote_share_a_crop(review):
    evidence = [cited("Delivery $36.50", place=ON_PAGE, field=name) for name in ("item", "sum")]
    page = review(result({"item": "Delivery", "sum": 36.5}, *evidence))
    assert texts(page, "//details//th") == ["item Delivery sum 36.5"]
    assert len(page.xpath("//img")) == 1


def test_prose_has_numbered_sources(review):
    sources = cited("Due in May", number=1), cited("Paid", "missing", number=2)
    page = review(result("It was due [1], and paid [2].", *sources))
    assert texts(page, "//p[@class='prose']") == ["It was due [1], and paid [2]."]
    assert texts(page, "//details//th | //details//q") == ["[2]", "Paid", "[1]", "Due in May"]


def gone(_):
    raise MissingFileError("There is no such file.")


@pytest.mark.parametrize("load", [lambda _: None, gone])
def test_a_file_that_cannot_be_loaded_shows_quotes(review, load):
    page = review(TOTAL, load=load)
    assert not page.xpath("//img")
    assert texts(page, "//details//td[2]") == ["Total due: $1,284.50 page 1"]
    assert texts(page, "//details/p")[0].startswith("Only quotes are shown.")


def test_a_file_that_changed_after_its_answer_has_no_crop(server, connect, tmp_path):
    reply = {"answer": {"total": 1284.5}, "quotes": [{"field": "total", "quote": "$1,284.50"}]}
    server.answer = lambda request: provider_reply(request, json.dumps(reply))
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    page = tmp_path / "review.html"
    options = {"schema": schema, "cite": True, "ocr": False, "html": page}
    changed, kept = (
        shutil.copy(EXAMPLES / "invoice.pdf", tmp_path / it) for it in ("a.pdf", "b.pdf")
    )
    client = connect("openai")
    run_batch(client, [changed, kept], "?", tmp_path / "out", **options)
    shutil.copy(EXAMPLES / "statement.pdf", changed)
    run_batch(client, [kept], "?", tmp_path / "out", **options)
    sections = lxml.html.document_fromstring(page.read_bytes()).xpath("//details")
    assert [len(section.xpath(".//img")) for section in sections] == [1, 0]
    assert texts(sections[1], ".//q") == ["$1,284.50"]


def test_text_stays_text(review):
    def written(text):
        place = Place(f"x/{text}", sheet=text)
        typed = result({text: text}, cited(text, place=place, field=text), source=text, model=text)
        prose = result(text, cited(text, number=text), lost=[text], same_as=text)
        return review(typed, prose, {"source": text, "error": text})

    markup = "\"'></q></details><b class=x>bold</b> &amp; <!--"
    plain, page = written("WORD"), written(markup)
    assert [(it.tag, it.attrib) for it in page.iter()] == [
        (it.tag, it.attrib) for it in plain.iter()
    ]
    assert page.text_content() == plain.text_content().replace("WORD", markup)


def test_characters_that_hide_or_reorder_text_are_spelled(review):
    page = review(result({"sum": "\u202e19.00\0"}, source="caf\udce9 請求書"))
    assert texts(page, "//summary/b | //th/div") == [r"caf\udce9 請求書", r"\u202e19.00\x00"]


def test_the_policy_allows_only_the_pages_own_style_and_pictures(review):
    page = review(TOTAL)
    (policy,) = page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")
    digest = base64.b64encode(hashlib.sha256(page.findtext(".//style").encode()).digest()).decode()
    assert policy.startswith(f"default-src 'none'; img-src data:; style-src 'sha256-{digest}';")
    assert all(url.startswith(("#", "data:image/")) for *_, url, _ in page.iterlinks())
    assert not page.xpath("//script")


def test_an_interruption_leaves_the_earlier_page(review, tmp_path):
    def interrupted(_):
        raise KeyboardInterrupt

    review()
    before = (tmp_path / "review.html").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        review(TOTAL, load=interrupted)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UnreadablePathError, match=r"review\.html"):
        write_review(str(tmp_path / "no" / "review.html"), [], lambda _: None)


def test_only_our_own_page_is_a_review(review, tmp_path):
    review()
    (tmp_path / "other.html").write_text("<!doctype html>\n<title>Review</title>")
    names = ["review.html", "other.html", "absent.html", "."]
    assert [is_review(str(tmp_path / name)) for name in names] == [True, False, False, False]
