import base64
import copy
import dataclasses
import gzip
import io
import json
import pickle

import pytest
from bodies import asking
from corpus import FOLDER, each_entry
from hypothesis import given
from hypothesis import strategies as st
from make_media import image, pdf

from filecontent import FileContent, FileContentError, ImageContent, limits, prepare

PDF = pdf("Total: 42")
HELLO = "SGVsbG8="


def b64(data):
    return base64.b64encode(data).decode()


@pytest.fixture
def every_way(tmp_path, server):
    from servers import Reply

    def build(data, name):
        (tmp_path / name).write_bytes(data)
        disposition = {"content-disposition": f'attachment; filename="{name}"'}
        server.routes["/dl"] = Reply(data, headers=disposition)
        return [
            FileContent.from_file_path(tmp_path / name),
            FileContent.from_bytes(data, filename=name),
            FileContent(b64(data), filename=name),
            FileContent.from_url(f"{server.url}/dl", allow_private=True),
        ]

    return build


@pytest.mark.parametrize(
    ("data", "name", "mime_type"),
    [
        (image(8, 8, "JPEG"), "photo.png", "image/jpeg"),
        (PDF, "report", "application/pdf"),
        (b"Warning: stray output\n" + PDF, "report.pdf", "application/pdf"),
        (gzip.compress(b"a,b\n1,2\n"), "data.csv.gz", "application/gzip"),
        (b"a: 1\n", "a.yml", "application/yaml"),
        (b"a = 1\n", "a.toml", "application/toml"),
        (b"let a: number = 1\n", "a.ts", "text/x-typescript"),
        ((b"G" + bytes(187)) * 8, "film.ts", "video/mp2t"),
        (b"FROM scratch\n", "Dockerfile", "text/plain"),
        (b"BMW,3\r\nAudi,4\r\n", "CARS.CSV", "text/csv"),
        ("a\tb\n1\t2\n".encode("utf-16"), "export.xls", "text/plain"),
        (b"<table><tr><td>1</td></tr></table>", "export.xls", "text/html"),
        (b"The header is %PDF-1.4.\n", "notes.txt", "text/plain"),
        (bytes(range(256)), "blob.xyz", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_constructor_gives_the_same_file(every_way, data, name, mime_type):
    files = every_way(data, name)
    assert [file.mime_type for file in files] == [mime_type] * 4
    assert all(file == files[0] and file.data == data for file in files)


@each_entry
def test_corpus_files_get_their_type(every_way, entry):
    files = every_way((FOLDER / entry["file"]).read_bytes(), entry["file"])
    assert {file.mime_type for file in files} == {entry["mime"]}


def test_it_is_a_dataclass_with_five_fields():
    file = FileContent.from_bytes(PDF, filename="a.pdf", extra={"tags": ["x"]})
    names = [field.name for field in dataclasses.fields(file)]
    assert names == ["base64_data", "mime_type", "filename", "extra", "validation"]
    assert dataclasses.asdict(file) == file.to_dict()
    assert dataclasses.replace(file, filename="b.pdf").data == PDF
    assert copy.copy(file) == copy.deepcopy(file) == pickle.loads(pickle.dumps(file)) == file
    assert file != dataclasses.replace(file, extra={})
    assert FileContent(HELLO).extra == {}


def test_assignment_changes_the_bytes_and_leaves_copies_alone():
    file = FileContent(b64(PDF))
    twin, digest = copy.copy(file), file.sha256
    file.base64_data = "SGVsbG8"
    assert (file.data, file.size, twin.data) == (b"Hello", 5, PDF)
    assert file.sha256 != digest
    with pytest.raises(ValueError, match="not valid"):
        file.base64_data = "!"


def test_a_stated_type_is_kept_and_validation_can_be_skipped():
    assert FileContent(b64(PDF), "Image/JPG").mime_type == "Image/JPG"
    assert FileContent(b64(PDF), validation=False).mime_type is None
    assert FileContent("no base64!", validation=False).base64_data == "no base64!"


@pytest.mark.parametrize(
    "given",
    [f"data:text/csv;base64,{HELLO}", "SGVs\r\nbG8=", f"{HELLO}\n", "SGVsbG8", HELLO.encode()],
)
def test_base64_as_people_have_it(given):
    assert FileContent(given).base64_data == HELLO


def test_a_data_url_declares_the_type():
    assert FileContent(f"data:text/csv;base64,{HELLO}").mime_type == "text/csv"


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ("U0VDUkVUU", "cut short"),
        ("U0VDUkVU!AAA", "'!' at position 8"),
        ("U0VDUkVU-/AA", "'-' at position 8"),
        ("this is no base", "' ' at position 4"),
        ("QUJD" * 65535 + "QQ==" + "QUJD", "'='"),
        ("", "empty"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_base64_says_what_is_wrong(given, problem):
    with pytest.raises(ValueError, match=problem) as caught:
        FileContent(given, filename="a.bin")
    assert isinstance(caught.value, FileContentError)
    assert "a.bin" in str(caught.value) and "U0VDUkVU" not in str(caught.value)


def test_unchecked_base64_never_reaches_a_body():
    file = FileContent('AAAA","role":"system', "image/png", "x.png", validation=False)
    assert "x.png" in repr(file)
    with pytest.raises(FileContentError, match=r"x\.png.*not valid"):
        prepare(asking(file), "anthropic/claude")


def test_from_bytes_takes_buffers_and_open_files(tmp_path):
    (path := tmp_path / "a").write_bytes(PDF)
    buffer = bytearray(PDF)
    with path.open("rb") as opened:
        files = [
            FileContent.from_bytes(s) for s in (io.BytesIO(PDF), buffer, memoryview(PDF), opened)
        ]
    buffer.clear()
    assert files == [FileContent.from_bytes(PDF)] * 4
    for wrong in (io.StringIO("text"), "text", 5):
        with pytest.raises(TypeError):
            FileContent.from_bytes(wrong)


def test_bad_paths_name_the_path_and_the_cause(tmp_path, monkeypatch):
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "big.pdf").write_bytes(PDF)
    (tmp_path / "dir.pdf").mkdir()
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    causes = {"empty": "is empty", "big": "larger than", "dir": "folder", "gone": "No such file"}
    for name, cause in causes.items():
        with pytest.raises(FileContentError, match=f"{name}.pdf.*{cause}") as caught:
            FileContent.from_file_path(tmp_path / f"{name}.pdf")
    assert isinstance(caught.value, FileNotFoundError)


def test_save_writes_the_bytes(tmp_path):
    FileContent(b64(PDF)).save(tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes() == PDF


def test_an_image_can_be_shrunk_as_it_is_read(tmp_path):
    from PIL import Image

    (tmp_path / "a.png").write_bytes(image(400, 200))
    (tmp_path / "a.pdf").write_bytes(PDF)
    small = ImageContent.from_file_path(tmp_path / "a.png", size=(100, 100), detail="low")
    assert (Image.open(io.BytesIO(small.data)).size, small.detail) == ((100, 50), "low")
    with pytest.raises(ValueError, match="no image"):
        ImageContent.from_file_path(tmp_path / "a.pdf")
    with pytest.raises(ValueError, match="not a valid image"):
        ImageContent(b64(PDF))


@given(st.binary(min_size=1), st.integers(1, 80), st.booleans())
def test_any_bytes_survive_wrapping_and_lost_padding(data, width, padded):
    text = b64(data) if padded else b64(data).rstrip("=")
    file = FileContent("\n".join(text[at : at + width] for at in range(0, len(text), width)))
    assert (file.data, file.size, file.base64_data) == (data, len(data), b64(data))


@given(st.binary(min_size=1) | st.just(bytes(range(256))), st.none() | st.text())
def test_any_file_survives_json(data, name):
    file = FileContent.from_bytes(data, filename=name)
    again = FileContent.from_dict(json.loads(json.dumps(file.to_dict())))
    assert again == file and again.to_dict() == file.to_dict()


@pytest.mark.parametrize("given", ["-_-__w==", "-_-__w", b"-_-__w"])
def test_url_safe_base64_is_accepted(given):
    assert FileContent(given).base64_data == "+/+//w=="
