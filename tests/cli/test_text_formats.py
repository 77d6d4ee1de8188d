import json
import re
from pathlib import Path

import pytest
from make_documents import dot, pptx, zipped
from make_media import pdf
from PIL import Image

from filecontent import Document, read


@pytest.fixture
def slides(run):
    Path("talk.pptx").write_bytes(pptx("Tide", picture=dot()))


def test_json_is_the_document(run):
    status, out, _ = run("text", "a.pdf", "--format", "json")
    assert status == 0 and Document.from_dict(json.loads(out)) == read("a.pdf")
    assert run("text", "a.pdf", "-o", "a.json")[0] == 0
    assert Path("a.json").read_text("utf-8") == out


def test_chunks_keep_their_limit_and_their_pages(run):
    Path("long.pdf").write_bytes(pdf(*(f"Chapter {word} " * 5 for word in ("one", "two", "six"))))
    _, out, _ = run(
        "text", "long.pdf", "--format", "chunks", "--max-tokens", "30", "--pages", "2-3"
    )
    chunks = [json.loads(line) for line in out.splitlines()]
    assert len(chunks) > 1 and all(chunk["tokens"] <= 30 for chunk in chunks)
    assert {place["page"] for it in chunks if "six" in it["text"] for place in it["places"]} == {3}


def test_a_folder_takes_each_format_and_knows_them_again(run):
    Path("in/x").mkdir(parents=True)
    Path("in/x/a.txt").write_text("Harbour", "utf-8")
    for format in ("chunks", "json", "markdown", "chunks"):
        assert "1 converted" in run("text", "in", "-o", "in", "--format", format)[2]
    names = {path.name for path in Path("in/x").iterdir()}
    assert names == {"a.txt", "a.txt.md", "a.txt.json", "a.txt.jsonl"}
    assert json.loads(Path("in/x/a.txt.jsonl").read_bytes())["places"] == [{"file": "in/x/a.txt"}]


@pytest.mark.parametrize("format", ["markdown", "json", "chunks"])
def test_pictures_are_written_and_linked_also_from_inner_files(run, slides, format):
    Path("all.zip").write_bytes(zipped({"talk.pptx": Path("talk.pptx").read_bytes()}))
    status, _, err = run("text", "all.zip", "-o", "out", "--pictures", "--format", format)
    assert status == 0 and "lost" not in err
    (text,) = Path("out").glob("all.zip.*")
    (link,) = re.findall(r"pictures/\w+\.\w+", text.read_text("utf-8"))
    with Image.open(Path("out", link)) as picture:
        assert picture.convert("RGB").getpixel((0, 0))[0] > 250


def test_an_edited_picture_is_not_replaced_and_ours_are_no_sources(run, slides):
    command = ("text", "**/*.p[pn]*", "--exclude", "b.png", "-o", ".", "--pictures")
    assert run(*command)[0] == 0 and "1 converted" in run(*command)[2]
    (picture,) = Path("pictures").iterdir()
    picture.write_bytes(b"mine")
    status, _, err = run("text", "talk.pptx", "-o", ".", "--pictures")
    assert status == 1 and "is not ours" in err and picture.read_bytes() == b"mine"


@pytest.mark.parametrize("command", [("text",), ("ask", "What?", "--text-only")])
def test_strict_lets_the_accepted_kinds_pass(run, slides, command):
    asked = (command[0], "talk.pptx", *command[1:], "--strict")
    status, _, err = run(*asked, "--accept-lost", "code")
    assert status == 1 and "--accept-lost code,pictures" in err
    assert run(*asked, "--accept-lost", "code,pictures")[0] == 0


def test_a_strict_batch_pays_once_for_an_accepted_loss(run, slides, server):
    batch = ("batch", "talk.pptx", "--prompt", "What?", "--text-only")
    for output, first in [("a.jsonl", ()), ("b.jsonl", ("--strict", "--accept-lost", "pictures"))]:
        assert run(*batch, "-o", output, *first)[0] == 0
        again = run(*batch, "-o", output, "--strict", "--accept-lost", "pictures")
        assert again[0] == 0 and "1 from an earlier run" in again[2]
        assert run(*batch, "-o", output, "--strict", "--accept-lost", "code")[0] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--overlap 5", "--format chunks"),
        ("--format chunks --max-tokens 0", "above 0"),
        ("--pictures", "-o PATH"),
        ("--accept-lost pictures", "give both"),
        ("--strict --accept-lost images", "choose from pictures"),
        ("--cache b.png", "Cannot write"),
    ],
)
def test_options_that_cannot_work_are_refused(run, options, message):
    status, out, err = run("text", "a.pdf", *options.split())
    assert status and not out and message in err


@pytest.mark.parametrize(
    "command",
    ["text", "text -o out", "inspect -m ollama/m", "batch --prompt ? --dry-run --text-only"],
)
def test_the_commands_fill_the_cache(run, slides, command):
    assert run(*command.split(), "talk.pptx", "--cache", "kept")[0] == 0
    assert any(b"Tide" in entry.read_bytes() for entry in Path("kept").glob("*/*"))
