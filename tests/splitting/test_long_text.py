"""A long text is decoded part by part, and says what it would say if it were decoded whole."""

import json

import pytest

from filecontent import FileContent, prepare, read, split, to_text, workers
from filecontent.convert import blob_of
from filecontent.readers.text import plain_text
from filecontent.splitting import long_text


@pytest.fixture(autouse=True)
def short_parts(monkeypatch):
    monkeypatch.setattr(plain_text, "_PART_BYTES", 20)
    monkeypatch.setattr(long_text, "_LEAST_STRETCH", 20)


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
    lines = [f"request {n} took {n % 97} ms" for n in range(4000)]
    path = saved(tmp_path, "\r\n".join(lines).encode())
    parts = split(path, "anthropic/claude-haiku-4-5", max_tokens=800)
    assert "\n".join(map(to_text, parts)).split("\n") == lines
    sizes = [part.size for part in parts[:-1]]
    assert len(sizes) > 20 and min(sizes) > max(sizes) * 0.7  # none ends early with its stretch


def test_paragraphs_stay_apart_where_two_stretches_meet(tmp_path):
    paragraphs = [f"Entry {n} is about the weather." for n in range(3000)]
    path = saved(tmp_path, "\n\n".join(paragraphs).encode())
    parts = split(path, "anthropic/claude-haiku-4-5", max_tokens=800)
    assert [one for part in parts for one in to_text(part).split("\n\n")] == paragraphs


def test_each_part_of_a_long_table_has_its_header():
    rows = "".join(f"{n},pears,{n * 3}\n" for n in range(4000))
    file = FileContent.from_bytes(f"order,item,amount\n{rows}".encode(), filename="orders.csv")
    parts = split(file, "anthropic/claude-haiku-4-5", max_tokens=800)
    assert {to_text(part).partition("\n")[0] for part in parts} == {"order,item,amount"}
    assert parts[1].filename.startswith("orders.csv, rows ")


def test_long_json_is_cut_between_records():
    records = [{"order": n, "items": ["pears", "figs"]} for n in range(1000)]
    file = FileContent.from_bytes(json.dumps(records, indent=1).encode(), filename="orders.json")
    parts = split(file, "anthropic/claude-haiku-4-5", max_tokens=800)
    assert {to_text(part).lstrip()[0] for part in parts[1:]} == {"{"}


def test_a_part_that_would_be_misread_alone_still_reports_the_guess(tmp_path):
    lines = ["Заказ отправлен покупателю, оплата получена полностью"] * 600
    lines += [f"request {n} took {n % 97} ms" for n in range(300)] + ["grade я"]
    path = saved(tmp_path, "\n".join(lines).encode("cp1251"))
    last = split(path, "anthropic/claude-haiku-4-5", max_tokens=800)[-1]
    assert to_text(last).endswith("grade я")
    [delivery] = prepare([last, "Why?"], "anthropic/claude-haiku-4-5").report
    assert "cp1251 is a guess" in delivery.lost[0]


def test_prose_after_code_that_two_stretches_share_is_not_fenced(tmp_path):
    code = "".join(f"x{n} = {n}\n" for n in range(3000))
    prose = "".join(f"Entry {n} is about the weather.\n\n" for n in range(1000))
    path = saved(tmp_path, f"```python\n{code}```\n\n{prose}".encode())
    texts = map(to_text, split(path, "anthropic/claude-haiku-4-5", max_tokens=800))
    fenced = [code for text in texts for code in text.split("```")[1::2]]
    assert sum(one.count(" = ") for one in fenced) == 3000
    assert not any("weather" in one for one in fenced)


@pytest.mark.parametrize("start", ["started", "# Started"])
def test_a_long_text_has_the_blocks_of_a_short_one(tmp_path, monkeypatch, start):
    path = saved(tmp_path, f"\ufeff{start}\r\n\r\n".encode() + "sent 🎉\r\n\r\n".encode() * 20)
    long = read(path).blocks
    monkeypatch.setattr(plain_text, "_PART_BYTES", 10_000)
    assert long == read(path).blocks


def test_a_log_is_split_without_a_worker(tmp_path, monkeypatch):
    monkeypatch.delattr(workers, "run")
    path = saved(tmp_path, "request sent 🎉\n".encode() * 4000)
    assert len(split(path, "anthropic/claude-haiku-4-5", max_tokens=800)) > 1
