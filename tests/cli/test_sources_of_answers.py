import json
import re

import pytest
from make_media import pdf
from servers import provider_reply

TRUE = "The fee is 120.50 euros"
PROSE = f'It is low [1], or high [2].\n\nQuotes:\n[1] "{TRUE}"\n[2] "It is \x1b[2J999"'
LONG = ("--context", "6000", "long.txt")


@pytest.fixture(autouse=True)
def files(tmp_path, server):
    (tmp_path / "fee.pdf").write_bytes(pdf("Terms", TRUE))
    (tmp_path / "long.txt").write_text("Nothing much is said here at all.\n\n" * 1500 + TRUE)
    server.answer = lambda request: provider_reply(request, PROSE)


@pytest.mark.parametrize(
    ("given", "place"),
    [
        (("fee.pdf",), "fee.pdf, page 2"),
        (("--in-parts", *LONG), "long.txt"),
        (("--explore", *LONG), "long.txt"),
    ],
)
def test_sources_are_numbered_and_failures_marked(run, given, place):
    status, out, _ = run("ask", "--cite", *given, "Fee?")
    assert status == 0
    assert out.splitlines() == [
        "It is low [1], or high [2].",
        "",
        "Sources:",
        f"[1] {place}",
        f'    "{TRUE}"',
        "[2] NOT FOUND in the files",
        r'    "It is \x1b[2J999"',
    ]


def test_with_a_schema_stdout_is_the_json_alone(run, server):
    quotes = [{"field": "fee", "quote": TRUE}, {"field": "tax", "quote": "Tax 7"}]
    text = json.dumps({"answer": {"fee": 120.5, "tax": 7}, "quotes": quotes})
    server.answer = lambda request: provider_reply(request, text)
    status, out, err = run("ask", "--cite", "fee.pdf", "Fee?", "--schema", '{"type": "object"}')
    assert (status, json.loads(out)) == (0, {"fee": 120.5, "tax": 7})
    assert "fee: fee.pdf, page 2" in err and "tax: NOT FOUND" in err


def test_a_saved_conversation_is_checked_against_its_earlier_files(run):
    assert run("ask", "--cite", "-c", "a", "fee.pdf", "Fee?")[0] == 0
    assert "[1] fee.pdf, page 2" in run("chat", "--cite", "-c", "a", stdin=b"Sure?\n")[1]


def test_an_answer_without_quotes_gets_a_note(run, server):
    server.answer = lambda request: provider_reply(request, "Low.")
    _, out, err = run("ask", "--cite", "fee.pdf", "Fee?")
    assert out == "Low.\n" and "cited nothing" in err


@pytest.mark.parametrize(
    "given",
    [("fee.pdf",), ("--explore", "fee.pdf"), ("--in-parts", *LONG), ("--explore", *LONG)],
)
def test_a_dry_run_counts_the_request_for_quotes(run, server, given):
    def tokens(*more):
        out = run("ask", "--dry-run", *given, "Fee?", *more)[1]
        return int(re.search(r"Tokens: +about ([\d,]+)", out)[1].replace(",", ""))

    assert tokens("--cite") > tokens() and not server.chats
