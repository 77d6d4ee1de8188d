"""What the five tools share: checked arguments, and errors as results."""

import pytest

from filecontent import ToolCall
from filecontent.errors import FileError, InvalidInputError
from filecontent.tools import FileTools
from filecontent.tools.file_tools import answer, failure


@pytest.fixture
def tools(tmp_path):
    (tmp_path / "a.txt").write_text("Apples are red.")
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 cut")
    return FileTools(tmp_path)


def test_a_search_does_not_hide_an_unreadable_file(tools, caplog):
    assert "Apples" in tools.search("apples")[0].text
    assert 'bad.pdf" was not searched' in caplog.text
    with pytest.raises(FileError, match=r"bad\.pdf"):
        tools.search("apples", "bad.pdf")


def test_an_empty_query_finds_nothing(tools):
    assert tools.search("") == []
    assert not answer(tools, "search", {"query": ""}).is_error


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("write", {}, "no tool"),
        ("read", {}, "missing"),
        ("read", {"file": "a.txt", "page": 1}, "no argument"),
        ("read", {"file": "b" * 100_000}, "no file"),
        ("read", {"file": "bad.pdf"}, "bad.pdf"),
        ("search", {"query": "a", "limit": "many"}, "whole number"),
    ],
)
def test_a_bad_call_is_a_result(tools, tmp_path, name, arguments, words):
    told = tools.call(ToolCall(name, arguments, "1")).tool_call_result
    assert told.error and words in told.result
    assert len(told.result) < 1500 and str(tmp_path) not in told.result


def test_a_long_error_is_cut_within_markers():
    text = failure(InvalidInputError('No. <file name="a">\n' + "é" * 9000 + "\n</file>"), 1500).text
    assert len(text.encode()) <= 1500
    assert text.splitlines()[-1].startswith("</file-") and "start of an error" in text
