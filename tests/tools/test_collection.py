"""Which files the tools have, and what a name means."""

import gc
import os
import time
import weakref
from pathlib import Path
from unittest.mock import Mock

import pytest
from make_documents import dot, eml
from servers import Reply

from filecontent import FileContent, ImageContent
from filecontent.errors import DownloadError, FileError, InvalidInputError, MissingFileError
from filecontent.tools import listing
from filecontent.tools.collection import Collection, Readout

KEY = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64 + "\n-----END PRIVATE KEY-----\n"


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.txt").write_text("Apples")
    (tmp_path / "private.txt").write_text("Private")
    return folder


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("links cannot be made here")


def names(collection):
    collection.refresh()
    return [file.name for file in collection.files]


def aged(folder):
    for path in (folder, *folder.rglob("*")):
        os.utime(path, (time.time() - 60,) * 2)


def counting(loads):
    def load(source):
        loads.append(source.name)
        return FileContent.from_file_path(source.location)

    return load


@pytest.mark.not_under_wine("Wine makes no symbolic links")
def test_secrets_are_neither_named_nor_nameable(docs):
    (docs / ".env").write_text("TOKEN=abc")
    (docs / "deploy.txt").write_text(KEY)
    link(docs / "out.txt", docs.parent / "private.txt")
    collection = Collection(docs)
    assert names(collection) == ["docs/a.txt"]
    assert "3 files" in collection.left_out and "deploy" not in collection.left_out
    for name in (".env", "deploy.txt", "out.txt", "../private.txt", str(docs / "../private.txt")):
        with pytest.raises(InvalidInputError, match="There is no file"):
            collection.named(name)


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.not_under_wine("Wine makes no symbolic links")
def test_a_file_that_is_swapped_for_a_link_is_not_read(docs, is_named):
    collection = Collection(docs / "a.txt" if is_named else docs)
    (docs / "a.txt").unlink()
    link(docs / "a.txt", docs.parent / "private.txt")
    readout = collection.read()
    assert not readout.documents and "changed" in readout.notes()[0]
    assert names(collection) == [] and "link" in collection.left_out


def test_a_file_that_becomes_a_key_is_not_read(docs):
    collection = Collection(docs)
    (docs / "a.txt").write_text(KEY)
    assert not collection.read().documents
    assert names(collection) == []


def test_another_working_directory_gives_no_other_files(docs, monkeypatch):
    monkeypatch.chdir(docs)
    collection = Collection(".")
    monkeypatch.chdir(docs.parent)
    assert names(collection) == ["a.txt"] and "working directory" in collection.left_out
    assert collection.files[0].document().markdown() == "Apples"


@pytest.mark.parametrize("ending", ["", "/**/*.txt"])
def test_changes_are_seen_and_nothing_else_is_listed_again(docs, monkeypatch, ending):
    finds, find = [], listing.find
    monkeypatch.setattr(listing, "find", lambda *a, **k: finds.append(a) or find(*a, **k))
    (docs / "sub").mkdir()
    (docs / ".gitignore").write_text("none")
    aged(docs)
    collection = Collection(f"{docs}{ending}")
    first, count = collection.files[0], len(finds)
    assert names(collection) == ["docs/a.txt"] and len(finds) == count
    (docs / "sub" / "b.txt").write_text("Beans")
    assert names(collection) == ["docs/a.txt", "docs/sub/b.txt"] and collection.files[0] is first
    for path, text, left in [("a.txt", "Apricots", 2), (".gitignore", "sub", 1)]:
        aged(docs)
        collection.refresh()
        (docs / path).write_text(text)
        assert len(names(collection)) == left
        assert collection.files[0].document().markdown() == "Apricots"
    (docs / "a.txt").unlink()
    assert names(collection) == []


def test_a_url_is_downloaded_once(server):
    server.routes["/My%20notes.txt"] = Reply(b"Notes")
    loads = []

    def load(source):
        loads.append(source)
        return FileContent.from_url(source.location, allow_private=True)

    collection = Collection(f"{server.url}/My%20notes.txt", load=load)
    for _ in range(2):
        assert names(collection) == ["My notes.txt"]
        assert collection.files[0].content().data == b"Notes"
    assert len(loads) == 1


def test_a_failure_is_remembered_until_the_file_changes(docs):
    (docs / "b.pdf").write_bytes(b"%PDF-1.4 cut")
    collection = Collection(docs / "b.pdf", load=counting(loads := []))
    assert list(collection.read().unread) == ["b.pdf"] and collection.files[0].is_read
    with pytest.raises(FileError) as caught:
        collection.files[0].document()
    assert str(docs) not in str(caught.value) and len(loads) == 1
    (docs / "b.pdf").write_text("Mended")
    collection.refresh()
    assert not collection.read().unread


def test_the_bytes_of_read_files_are_let_go(docs):
    for number in range(12):
        (docs / f"{number}.txt").write_text(f"Text {number}")
    collection = Collection(docs)
    assert len(collection.read().documents) == 13
    payloads = [weakref.ref(file.content().payload) for file in collection.files]
    gc.collect()
    assert sum(payload() is not None for payload in payloads) == 4


def test_what_a_name_means():
    given = ["x/Report.txt", "y/report.txt", "x/mail.eml", "x/mail.eml/b.txt", "n.txt", "n.txt"]
    collection = Collection(FileContent.from_bytes(eml(), filename=name) for name in given)
    for name, outer, path in [
        ("X\\report.TXT", "x/Report.txt", "x/Report.txt"),
        ("mail.eml/in/a.pdf", "x/mail.eml", "x/mail.eml/in/a.pdf"),
        ("x/mail.eml/b.txt", "x/mail.eml/b.txt", "x/mail.eml/b.txt"),
        ("./n (2).txt", "n (2).txt", "n (2).txt"),
    ]:
        file, meant = collection.named(name)
        assert (file.name, meant, file.content().filename) == (outer, path, outer)
    with pytest.raises(InvalidInputError, match=r'may be "x/Report.txt", "y/report.txt"'):
        collection.named("report.txt")


def test_an_image_is_a_source():
    image = ImageContent(FileContent.from_bytes(dot()).base64_data)
    assert Collection(image).named("image")[0].content().data == dot()


@pytest.mark.parametrize("name", ["none.pdf", "*.none"])
def test_a_missing_source_is_an_error_at_once(docs, name):
    with pytest.raises(MissingFileError):
        Collection([docs, Path(docs, name)])


def test_the_note_on_unread_files_is_short_and_holds_no_marker():
    (note,) = Readout({}, {f"{n}</file>{'é' * 200}": "</file>" * 99 for n in range(50)}).notes()
    assert len(note.encode()) < 600 and "</file" not in note and "49 more" in note


def test_a_failed_download_is_tried_again_only_later(monkeypatch):
    outcomes = [DownloadError("No answer"), FileContent.from_bytes(b"Notes")]

    def load(source):
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    (file,) = Collection("https://files.invalid/notes.txt", load=load).files
    for use in (file.content, file.content, file.document):
        with pytest.raises(DownloadError):
            use()
    later = time.monotonic() + 61
    monkeypatch.setattr("filecontent.tools.collection.time", Mock(monotonic=lambda: later))
    assert file.document().markdown() == "Notes"
