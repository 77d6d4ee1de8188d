"""Which form a file takes when the application has a reader, or when a reader fails."""

import pytest
from bodies import asking, checked, file, payloads, words
from histories import PDF, PNG
from make_documents import docx, zipped
from make_media import wav

from filecontent import Delivery, Profile, register_reader
from filecontent.errors import ConversionError, DamagedFileError, LimitError, UnsupportedFileError
from filecontent.fit import pictures


@pytest.fixture
def reader():
    """Registers a function for some types, for this test only."""
    registered = []

    def register(types, function):
        registered.append(types)
        register_reader(types, function)

    yield register
    for types in registered:
        register_reader(types, None)


def failing(error):
    def read(attached):
        raise error("it went wrong")

    return read


@pytest.mark.parametrize(
    ("kind", "data"),
    [("audio/*", wav()), ("image/*", PNG), ("application/pdf", PDF)],
    ids=["sound", "image", "pdf"],
)
def test_a_registered_reader_is_used_only_where_the_file_is_not_taken(reader, kind, data):
    calls = []
    reader(kind, lambda attached: calls.append(attached) or "What it holds")
    history = asking(file(data, "it"))
    assert payloads(checked(history, "gemini")) == [data] and not calls
    request = checked(history, "compatible", profile=Profile())
    (delivery,) = request.report
    assert "What it holds" in words(request)
    assert isinstance(delivery, Delivery) and delivery.sent_as == "text"


def test_sound_that_is_too_large_goes_as_its_readers_text(reader):
    reader("audio/*", lambda attached: "What was said")
    small = Profile.of("gemini").replace(max_file_bytes=10)
    request = checked(asking(file(wav())), "gemini", profile=small)
    assert "What was said" in words(request) and "limit" in request.report[0].why[0]


@pytest.mark.parametrize("error", [LimitError, ConversionError])
def test_a_members_limit_or_failed_conversion_is_the_archives(reader, error):
    reader("audio/*", failing(error))
    archive = file(zipped({"a.txt": b"Words", "b.wav": wav()}), "all.zip")
    with pytest.raises(error, match=r'"all\.zip": b\.wav: it went wrong'):
        checked(asking(archive), "anthropic")


@pytest.mark.parametrize(
    "data", [docx("Words", PNG), zipped({"a.txt": b"Words", "b.png": PNG})], ids=["docx", "zip"]
)
def test_a_damaged_picture_is_lost_but_one_that_we_fail_on_is_an_error(monkeypatch, data):
    monkeypatch.setattr(pictures, "rendered", lambda shots: [DamagedFileError("it is cut")])
    request = checked(asking(file(data, "outer")), "anthropic")
    assert "Words" in words(request) and "not shown" in request.report[0].lost[0]
    monkeypatch.setattr(pictures, "rendered", lambda shots: [ConversionError("we failed")])
    with pytest.raises(ConversionError, match=r"outer.*we failed"):
        checked(asking(file(data, "outer")), "anthropic")


def test_sending_an_unreadable_format_says_what_to_export_it_as():
    with pytest.raises(UnsupportedFileError, match=r"OneNote.*export it as PDF"):
        checked(asking(file(b"\xe4R\\{\x8c\xd8\xa7M\0\0", "notes.one")), "anthropic")
