"""A batch with evidence: its lines, its table and its page."""

import csv
import json
import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from make_media import pdf
from servers import provider_reply

from filecontent.batch import run_batch
from filecontent.client.pace import Pace
from filecontent.errors import InvalidInputError

NUMBER = {"type": "number"}
LINES = {"type": "array", "items": {"type": "object", "properties": {"amount": NUMBER}}}
SCHEMA = {"type": "object", "properties": {"source_pages": NUMBER, "lines": LINES}}
QUOTES = {"source_pages": "Sheets 2", "lines.0.amount": "Nuts 12.50", "lines.1.amount": "Tax 9.99"}
REPLY = {
    "answer": {"source_pages": 2, "lines": [{"amount": 12.5}, {"amount": 9.99}]},
    "quotes": [{"field": field, "quote": quote} for field, quote in QUOTES.items()],
}


@pytest.fixture
def batch(server, connect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(pdf("Invoice. Sheets 2", "Nuts 12.50"))
    server.answer = lambda request: provider_reply(request, json.dumps(REPLY))
    client = connect("openai", max_retries=0)
    usual = {"cite": True, "schema": SCHEMA, "ocr": False, "concurrency": 1}
    return lambda output="out", **options: run_batch(client, ["in"], "?", output, **usual | options)


def lines():
    return [json.loads(line) for line in Path("out").read_text(encoding="utf-8").splitlines()]


def files_cited(line):
    return {place["file"] for one in line["evidence"] for place in one["places"]}


def test_each_row_has_its_own_pages_and_doubts(batch):
    assert batch(csv="t.csv").to_check == batch(csv="t.csv").to_check == 1
    with open("t.csv", encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert first["answer.source_pages"] == "2"
    assert (first["source_pages"], first["fields_to_check"]) == ("1, 2", "")
    assert (second["source_pages"], second["fields_to_check"]) == ("1", "lines.amount (missing)")
    (line,) = lines()
    assert line["model"].startswith("openai/") and datetime.fromisoformat(line["time"]).tzinfo


def test_the_second_request_keeps_the_pace_and_is_counted(batch, server, monkeypatch):
    turns = []
    monkeypatch.setattr(Pace, "wait_for_turn", lambda _: turns.append(1))
    batch()
    assert len(turns) == len(server.chats) == 2
    batch("plain", cite=False)
    once = json.loads(Path("plain").read_bytes())
    assert lines()[0]["usage"]["prompt_tokens"] == 2 * once["usage"]["prompt_tokens"] > 0
    assert not once.keys() & {"evidence", "model", "time", "name"}
    with pytest.raises(InvalidInputError, match="--cite"):
        batch("plain")


def test_a_dry_run_counts_the_instruction(batch):
    assert batch(dry_run=True).forecast.tokens > batch(dry_run=True, cite=False).forecast.tokens


def test_copies_and_moved_files_have_places_under_their_own_names(batch, server):
    shutil.copy("in/a.pdf", "in/b.pdf")
    batch()
    Path("in/old").mkdir()
    Path("in/a.pdf").rename("in/old/a.pdf")
    batch()
    assert [files_cited(line) for line in lines()] == [{"in/b.pdf"}, {"in/old/a.pdf"}]
    assert len(server.chats) == 2


def test_a_finished_run_gives_a_page_with_crops_of_inner_files(batch, server):
    with zipfile.ZipFile("in/z.zip", "w") as archive:
        archive.write("in/a.pdf", "a.pdf")
    Path("in/a.pdf").unlink()
    batch(each_file=True)
    for _ in range(2):  # the page is no source, and is replaced
        assert batch(each_file=True, html="in/page.html").total == 1
    assert files_cited(lines()[0]) == {"in/z.zip/a.pdf"} and len(server.chats) == 2
    assert "data:image/" in Path("in/page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"html": "new.html", "cite": False}, "needs --cite"),
        ({"html": "mine.html"}, "not a review page"),
        ({"html": "out"}, "for the results"),
        ({"html": "t", "csv": "t"}, "for the table"),
        ({"html": "in/a.pdf"}, "is a source"),
    ],
)
def test_a_page_is_refused_before_anything_is_sent(batch, server, options, why):
    Path("mine.html").write_text("<p>Mine")
    with pytest.raises(InvalidInputError, match=why):
        batch(**options)
    assert not server.chats and Path("mine.html").read_text() == "<p>Mine"
