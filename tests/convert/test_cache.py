import os
import subprocess
import sys

import pytest
from make_documents import docx, dot, pptx, zipped
from make_media import pdf, source

from filecontent import (
    FileContent,
    Profile,
    limits,
    read,
    register_reader,
    select_pages,
    split,
    to_text,
    unlock,
    workers,
)
from filecontent.convert.cache import cached, caching
from filecontent.document.losses import Loss
from filecontent.document.model import Document, Embedded, Figure, Paragraph
from filecontent.document.reading import Reading
from filecontent.errors import InvalidInputError, InvalidTypeError, UnreadablePathError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")


@pytest.fixture
def entries(tmp_path):
    with caching(tmp_path):
        yield lambda: sorted(tmp_path.glob(".filecontent-cache/*"))


def says(text, data=b"file", key="key", name="a.txt"):
    """The text of what is computed now, or else of what was kept."""
    document = cached(source(data, name), key, lambda: Document.of([Paragraph(text)]))
    return document.blocks[0].text


def test_it_is_off_unless_named(tmp_path, monkeypatch):
    assert [says("one"), says("two")] == ["one", "two"]
    monkeypatch.setenv("FILECONTENT_CACHE", str(tmp_path))
    assert [says("one"), says("two")] == ["one", "one"]
    with caching(tmp_path / "other"), caching(None):
        assert says("three") == "three"


def test_content_options_limits_and_version_count_but_not_the_name(entries, monkeypatch):
    assert says("first") == says("other", name="b.txt") == "first"
    assert says("content", data=b"other") == "content"
    assert says("type", name="a.csv") == "type"
    assert says("option", key="other") == "option"
    monkeypatch.setattr(limits, "MAX_PAGES", 3)
    assert says("limit") == "limit"
    for installed in [("9.9", set()), ("9.9", {"ocr"})]:
        monkeypatch.setattr("filecontent.workers.hosting.installation", lambda it=installed: it)
        assert says(str(installed)) == str(installed)


def test_a_reading_comes_back_whole(entries):
    figure = Figure(Embedded(dot(), "a.png"), "alt", "picture 1", is_page=True)
    parts = ("", "a \udc80\n", figure, source(b"a,b", "in.csv"), "end")
    reading = Reading(parts, (Loss("code", "macros"),), imitates_markers=True, why="so")
    cached(source(b"x"), "key", lambda: reading)
    kept = cached(source(b"x"), "key", pytest.fail)
    inner = kept.parts[3]
    assert (inner.payload.data, inner.name, inner.mime_type) == (b"a,b", "in.csv", "text/csv")
    assert kept == Reading((*parts[:3], inner, "end"), reading.losses, True, "so")


@pytest.mark.parametrize(
    "spoil", [lambda _: b"", lambda it: it[:-3], lambda it: it.replace(b"first", b"worst")]
)
def test_a_spoilt_entry_is_a_miss_and_is_mended(entries, spoil):
    says("first")
    (entry,) = entries()
    entry.write_bytes(spoil(entry.read_bytes()))
    assert [says("second"), says("third")] == ["second", "second"]


def test_what_was_used_longest_ago_makes_room(entries, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHE_BYTES", 10_000)
    (tmp_path / "mine").write_bytes(bytes(20_000))
    says("often used", key="often")
    for number in range(30):
        for entry in entries():  # as if time had passed
            os.utime(entry, (entry.stat().st_mtime - 10,) * 2)
        assert says("lost", key="often") == "often used"
        says("x" * 1000, key=number)
        assert sum(entry.stat().st_size for entry in entries()) <= 10_000
    says("x" * 20_000, key="too large")
    assert says("gone", key=0) == "gone" and says("gone", key=29) != "gone"
    assert (tmp_path / "mine").exists()


@posix_only
def test_it_is_private(entries, tmp_path):
    says("first")
    (entry,) = entries()
    assert (entry.stat().st_mode | entry.parent.stat().st_mode) & 0o077 == 0
    entry.parent.chmod(0o777)
    with pytest.raises(InvalidInputError, match="open to other users"):
        says("second")


def test_a_bad_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnreadablePathError), caching(tmp_path / "file"):
        pass
    with pytest.raises(InvalidTypeError), caching(True):
        pass


@pytest.mark.parametrize("convert", [to_text, lambda file: read(file).markdown()])
def test_a_second_conversion_needs_no_worker(entries, monkeypatch, convert):
    slides = pptx("Tide", picture=dot())
    data = zipped({"a.pdf": pdf("One", "Two"), "b.docx": docx("Harbour"), "c.pptx": slides})
    first = convert(FileContent.from_bytes(data, filename="all.zip"))
    monkeypatch.setattr("filecontent.workers.local.LocalCall.__init__", pytest.fail)
    monkeypatch.setattr(workers, "run", pytest.fail)
    assert convert(FileContent.from_bytes(data, filename="all.zip")) == first
    assert "Harbour" in first


def test_nothing_of_a_locked_file_is_kept(entries):
    pages = [f"Secret {number}" for number in range(3)]
    file = unlock(FileContent.from_bytes(pdf(*pages, password="pw"), filename="a.pdf"), "pw")
    profile = Profile(types={"application/pdf"}, max_pages=1)
    parts = split(file, "openai/gpt-6.1-sol", profile=profile)
    assert len(parts) == 3
    for each in (file, select_pages(file, "2"), *parts):
        assert "Secret" in to_text(each) and "Secret" in read(each).markdown()
    assert entries() == []


def test_nor_of_the_files_inside_it(entries):
    file = FileContent.from_bytes(zipped({"in.zip": zipped({"a.docx": docx("Secret")})}))
    file.payload.was_locked = True
    assert "Secret" in to_text(file) and "Secret" in read(file).markdown()
    assert entries() == []


def test_a_registered_reader_is_not_cached(entries):
    register_reader("text/plain", lambda file: "mine")
    try:
        assert [says("one"), says("two")] == ["one", "two"]
    finally:
        register_reader("text/plain", None)


def test_several_processes_share_it(tmp_path):
    program = """
from filecontent import limits
from filecontent.convert.cache import cached
from filecontent.data.blob import Blob, Payload
from filecontent.document.model import Document, Paragraph

limits.MAX_CACHE_BYTES = 50_000
for number in [*range(40)] * 5:
    document = Document.of([Paragraph(str(number) * 1000)])
    assert cached(Blob.of(Payload(b"x")), number, lambda: document) == document
"""
    environment = os.environ | {"FILECONTENT_CACHE": str(tmp_path)}
    running = [subprocess.Popen([sys.executable, "-c", program], env=environment) for _ in "abc"]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert any(tmp_path.glob(".filecontent-cache/*"))


def test_nor_of_the_parts_of_its_text(entries):
    file = FileContent.from_bytes(b"Secret words.\n\n" * 2000, filename="a.txt")
    file.payload.was_locked = True
    parts = split(file, "openai-chat/m", profile=Profile(context_tokens=4000))
    assert len(parts) > 1 and all("Secret" in to_text(part) for part in parts)
    assert entries() == []
