"""A long text is decoded part by part, and says what it would say if it were decoded whole."""

import pytest

from filecontent import FileContent, prepare, read, split, to_text
from filecontent.convert import blob_of
from filecontent.readers.text import plain_text


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr(plain_text, "_PART_BYTES", 20)


def saved(folder, data):
    (path := folder / "app.log").write_bytes(data)
    return path


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n", "\n\n", "\n\ufeff"])
@pytest.mark.parametrize("last", ["", "done", "\r"])
def test_parts_make_the_same_text(tmp_path, mark, end, last):
    data = (mark + "".join(f"{'é' * n} sent 🎉{end}" for n in range(15)) + last).encode()
    file = FileContent.from_file_path(saved(tmp_path, data))
    assert plain_text.long_reading(blob_of(file))
    assert to_text(file) == plain_text.decode(data)[0] == read(file).markdown()


@pytest.mark.parametrize("stray", [b"\xff", b"\0"])
def test_a_late_stray_byte_is_left_to_the_whole_reader(tmp_path, stray):
    data = "Größe geprüft\n".encode() * 900 + stray + b"end"
    assert to_text(saved(tmp_path, data)) == plain_text.decode(data)[0]


def test_split_keeps_every_line(tmp_path):
    lines = [f"request {n} took {n % 97} ms" for n in range(900)]
    path = saved(tmp_path, "\r\n".join(lines).encode())
    parts = split(path, "anthropic/claude-haiku-4-5", max_tokens=800)
    assert len(parts) > 5
    assert "\n".join(map(to_text, parts)).split("\n") == lines


def test_a_part_that_would_be_misread_alone_still_reports_the_guess(tmp_path):
    lines = ["Заказ отправлен покупателю, оплата получена полностью"] * 30
    lines += [f"request {n} took {n % 97} ms" for n in range(300)] + ["grade я"]
    path = saved(tmp_path, "\n".join(lines).encode("cp1251"))
    last = split(path, "anthropic/claude-haiku-4-5", max_tokens=800)[-1]
    assert to_text(last).endswith("grade я")
    [delivery] = prepare([last, "Why?"], "anthropic/claude-haiku-4-5").report
    assert "cp1251 is a guess" in delivery.lost[0]
