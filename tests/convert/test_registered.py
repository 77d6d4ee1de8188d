import pytest
from make_documents import dot, zipped

from filecontent import ChatMessage, FileContent, prepare, register_reader, to_text
from filecontent.errors import InvalidInputError, UnsupportedFileError

WAV = b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0" + bytes(24)


@pytest.fixture
def register():
    used = []
    yield lambda types, function: (used.append(types), register_reader(types, function))
    for types in used:
        register_reader(types, None)


def memo():
    return FileContent.from_bytes(WAV, filename="memo.wav")


def request(file, model):
    return prepare([ChatMessage.from_user(content_parts=[file, "Well?"])], model)


def test_it_is_called_once_where_the_model_cannot_take_the_file(register):
    calls = []
    register("audio/*", lambda file: calls.append(file) or "The gate code is 4417.")
    file = memo()
    assert request(file, "gemini/gemini-3.8-flash").report[0].sent_as == "native"
    assert calls == []
    assert "4417" in str(request(file, "anthropic/claude-sonnet-5-6").json())
    assert to_text(file) == "The gate code is 4417."
    assert calls == [file]


def test_a_model_with_vision_still_gets_the_picture(register):
    register("image/*", lambda file: "A red dot.")
    file = FileContent.from_bytes(dot(), filename="dot.png")
    assert request(file, "anthropic/claude-sonnet-5-6").report[0].sent_as == "native"
    assert "A red dot." in str(request(file, "local/text-only").json())


def test_an_exact_type_goes_before_a_pattern_and_before_our_reader(register):
    register(["Text/CSV"], lambda file: "exact")
    register("text/*", lambda file: "pattern")
    texts = [to_text(FileContent.from_bytes(b"a,b", filename=name)) for name in ("a.csv", "a.txt")]
    assert texts == ["exact", "pattern"]


def test_it_reads_inner_files_and_its_exceptions_pass_through(register):
    archive = zipped({"memo.wav": WAV})
    register("audio/wav", lambda file: f"Heard {file.filename}")
    assert "Heard memo.wav" in to_text(FileContent.from_bytes(archive))

    def late(file):
        raise TimeoutError

    register("audio/wav", late)
    with pytest.raises(TimeoutError):
        to_text(FileContent.from_bytes(archive))


def test_no_text_is_an_error(register):
    register("audio/wav", lambda file: " ")
    with pytest.raises(UnsupportedFileError, match=r"memo\.wav.*no text"):
        to_text(memo())


@pytest.mark.parametrize(("types", "function"), [("wav", str), ("audio/wav", "text")])
def test_wrong_arguments(types, function):
    with pytest.raises(InvalidInputError):
        register_reader(types, function)
