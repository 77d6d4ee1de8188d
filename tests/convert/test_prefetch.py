import gc
import gzip
import weakref

import pytest
from make_documents import docx, eml, zipped
from make_media import pdf, source

from filecontent import ChatMessage, FileContent, limits, prepare, to_text, workers
from filecontent.convert import prefetch
from filecontent.convert.reading import reading_for
from filecontent.errors import ConversionError, LimitError

NOTES = {f"{number}.txt": b"note %d" % number for number in range(20)}


def outcome(data, **options):
    try:
        return to_text(FileContent.from_bytes(data, filename="all.zip", **options))
    except LimitError as error:
        return str(error)


def in_turn(data, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(prefetch, "_MOST_FILES", 1)
        return outcome(data)


@pytest.fixture
def alone(monkeypatch):
    """The names of the files that had a job to themselves."""
    seen, run = [], workers.run

    def watched(job):
        seen.append(job.args[1].name)
        return run(job)

    monkeypatch.setattr(workers, "run", watched)
    return seen


def test_the_text_is_that_of_reading_in_turn(monkeypatch):
    data = zipped(
        {
            "a.docx": docx("first"),
            "broken.docx": docx("second")[:-99],
            "a.pdf": pdf("one", "two"),
            "b.pdf": pdf("three"),
            "long.pdf": pdf(*map(str, range(33))),
            "locked.pdf": pdf("four", password="sesame"),
            "a.eml": eml(attachments={"inner.zip": zipped(NOTES), "c.txt": b"last"}),
        }
    )
    text = outcome(data)
    assert text == in_turn(data, monkeypatch)
    assert all(word in text for word in ("first", "three", "[Page 33]", "note 19", "password"))


def test_small_files_need_no_job_of_their_own(alone):
    assert "note 19" in outcome(zipped(NOTES), extra={"language": "en"})
    assert alone == ["all.zip"]


def test_nor_do_they_in_a_request(alone):
    file = FileContent.from_bytes(zipped(NOTES), filename="all.zip")
    request = prepare([ChatMessage.from_user(content_parts=[file])], "openai/gpt-4o")
    assert "note 19" in str(request.json())
    assert alone == ["all.zip"]


@pytest.mark.parametrize("most", [9_000, 25_000, 45_000, 52_000, 56_000, 900_000])
def test_the_bytes_run_out_at_the_same_file(monkeypatch, most):
    sizes = [100, 40_000, 100, *[1_000] * 12]
    data = zipped({f"{at}.txt.gz": gzip.compress(b"a" * size) for at, size in enumerate(sizes)})
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", most)
    assert outcome(data) == in_turn(data, monkeypatch)
    assert ("MAX_EXPANDED_BYTES" in outcome(data)) == (most < sum(sizes))


def test_a_reading_is_not_used_once_its_room_has_gone(monkeypatch):
    """The check of a PDF's streams needs room, and spends none."""
    files = {"a.pdf": pdf("one"), "b.txt.gz": gzip.compress(b"b" * 90_000), "c.pdf": pdf("two")}
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", sum(map(len, files.values())) + 90_010)
    error = outcome(zipped(files))
    assert "c.pdf" in error
    assert "MAX_EXPANDED_BYTES" in error


def test_after_a_crash_the_files_are_read_in_turn(monkeypatch, alone):
    def crash(jobs, **options):
        raise ConversionError("the process that was converting it crashed")

    monkeypatch.setattr(workers, "run_each", crash)
    assert "note 19" in outcome(zipped(NOTES))
    assert alone == ["all.zip", *NOTES]


def test_files_that_wait_are_not_kept_alive():
    gc.disable()
    try:
        blob = source(zipped({**NOTES, "a.pdf": pdf("one")}), "all.zip")
        members = [part for part in reading_for(blob).parts if not isinstance(part, str)]
        reading_for(members[0])
        payloads = [weakref.ref(member.payload) for member in members]
        del blob, members
        assert [payload() for payload in payloads] == [None] * 21
    finally:
        gc.enable()
