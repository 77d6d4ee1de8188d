"""Files past the limits, cut short or corrupted."""

import gzip
import io
import random
import struct
import zipfile
from functools import cache

import corpus
import pytest
from make_documents import (
    docx,
    eml,
    epub,
    msg,
    odf,
    pptx,
    raw_docx,
    reading_of,
    tarred,
    text_of,
    xls,
    xlsx,
    zipped,
)

from filecontent import FileContent, limits, to_text
from filecontent.errors import ConversionError, DamagedFileError, FileError, LimitError
from filecontent.readers import registry
from filecontent.readers.registry import family_of

WORDS = " ".join(f"word{number}" for number in range(300))
CELL = f"<table:table-cell><text:p>{WORDS}</text:p></table:table-cell>"
SAMPLES = {
    "a.docx": lambda: docx(WORDS),
    "a.pptx": lambda: pptx(WORDS),
    "a.xlsx": lambda: xlsx([WORDS.split(), range(300)]),
    "a.odt": lambda: odf("text", f"<text:p>{WORDS}</text:p>"),
    "a.ods": lambda: ods(f"<table:table-row>{CELL}</table:table-row>"),
    "a.epub": lambda: epub(WORDS),
    "a.zip": lambda: zipped({"a.txt": WORDS, "b.txt": WORDS}),
    "a.gz": lambda: gzip.compress(WORDS.encode(), mtime=0),
    "a.tar": lambda: tarred({f"{number}.txt": WORDS.encode() for number in range(30)}),
    "a.xls": lambda: xls([range(100)] * 10),
    "a.rtf": lambda: rb"{\rtf1 %s}" % WORDS.encode(),
    "a.eml": lambda: eml("Hello", {"a.txt": WORDS.encode() * 2}),
    "a.msg": lambda: msg(WORDS, {"a.txt": WORDS.encode() * 2}),
}
WITH_CHECKSUMS = list(SAMPLES)[:8]
FAMILIES = {"documents", "hwp", "sheets", "html", "text", "mail", "archives"}
ENTRIES = [entry for entry in corpus.ENTRIES if family_of(entry["mime"]) in FAMILIES]
ENDLESS = {"html", "mail", "text"}  # nothing marks where these end


def each_entry(applies):
    entries = list(filter(applies, ENTRIES))
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry["file"])


def ods(rows):
    return odf("spreadsheet", f"<table:table>{rows}</table:table>")


@cache
def zeros(megabytes):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("zeros", "w") as member,
    ):
        member.writelines([bytes(2**20)] * megabytes)
    return buffer.getvalue()


def nested(pack, depth):
    data = b"core"
    for _ in range(depth):
        data = pack(data)
    return data


def corrupted(data, seed):
    chance, damaged = random.Random(seed), bytearray(data)
    for _ in range(chance.choice([1, 3, 20])):
        damaged[chance.randrange(8, len(data))] = chance.randrange(256)
    return bytes(damaged)


def assert_refused(data, name, limit):
    with pytest.raises(LimitError, match=rf'"{name}".*limits\.{limit}'):
        to_text(FileContent.from_bytes(data, filename=name))


def repeated_cells():
    cell = '<table:table-cell office:value="1" table:number-columns-repeated="16384"/>'
    return ods(f'<table:table-row table:number-rows-repeated="1048576">{cell}</table:table-row>')


def mail_in_mail():
    return b"From: a@example.com\nContent-Type: message/rfc822\n\n" * 5000


PAST_A_LIMIT = {
    "wide.zip": ("MAX_EXPANDED_BYTES", lambda: zipped({f"{n}.zip": zeros(60) for n in range(9)})),
    "wide.eml": ("MAX_EXPANDED_BYTES", lambda: eml("", {f"{n}.zip": zeros(60) for n in range(9)})),
    "zeros.gz": ("MAX_EXPANDED_BYTES", lambda: gzip.compress(bytes(2**24)) * 200),
    "many.zip": ("MAX_MEMBERS", lambda: zipped(dict.fromkeys(map(str, range(10_001)), b""), 0)),
    "many.tar": ("MAX_MEMBERS", lambda: tarred(dict.fromkeys(map(str, range(10_001)), b""))),
    "deep.zip": ("MAX_NESTING", lambda: nested(lambda data: zipped({"a": data}), 9)),
    "deep.gz": ("MAX_NESTING", lambda: nested(gzip.compress, 50)),
    "deep.eml": ("MAX_NESTING", mail_in_mail),
    "tags.docx": ("MAX_TAGS", lambda: raw_docx("<w:p/>" * 4_000_001)),
    "tags.html": ("MAX_TAGS", lambda: b"<p>" * 4_000_001),
    "cells.ods": ("MAX_CELLS", repeated_cells),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(name):
    limit, build = PAST_A_LIMIT[name]
    assert_refused(build(), name, limit)


@pytest.mark.parametrize("name", WITH_CHECKSUMS)
def test_zipped_documents_count_as_expansion(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 1000)
    assert_refused(SAMPLES[name](), name, "MAX_EXPANDED_BYTES")


def test_cells_count_across_sheets(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    assert text_of(xlsx([[1, 2, 3]], More=[[4, 5]])).endswith("4,5")
    assert_refused(xlsx([[1, 2, 3]], More=[[4, 5, 6]]), "a.xlsx", "MAX_CELLS")


def test_members_count_across_nested_files(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 5)
    inner = eml("", {"a": b"1", "b": b"2"})
    assert text_of(zipped({"1.eml": inner})) == "<file 1.eml>"
    assert_refused(zipped({"1.eml": inner, "2.eml": inner}), "a.zip", "MAX_MEMBERS")


def test_nesting_up_to_the_limit_is_read():
    data = nested(lambda data: zipped({"a": data}), limits.MAX_NESTING)
    assert "core" in to_text(FileContent.from_bytes(data))


def test_text_counts_across_inner_files(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 150_000)
    book = xlsx([["word " * 200]] * 100)
    assert to_text(FileContent.from_bytes(zipped({"1.xlsx": book}))).count("word") == 20_000
    assert_refused(zipped({"1.xlsx": book, "2.xlsx": book}), "a.zip", "MAX_CHARACTERS")


@pytest.mark.parametrize("pack", [bytes, lambda data: zipped({"a.rtf": data})])
def test_our_own_failure_is_not_called_damage(pack, monkeypatch):
    monkeypatch.setitem(registry.READERS, "application/rtf", registry.Format("word", "misspelt"))
    with pytest.raises(ConversionError, match="misspelt") as raised:
        to_text(FileContent.from_bytes(pack(SAMPLES["a.rtf"]())))
    assert isinstance(raised.value.__cause__, ImportError)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_that_understates_its_size_is_damaged(method):
    data = bytearray(zipped({"a": bytes(10**6)}, method))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 10)
    with pytest.raises(DamagedFileError):
        reading_of(bytes(data), "a.zip")


@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_mail_that_is_cut_short_is_read_with_a_warning(share):
    data = SAMPLES["a.eml"]()
    assert "cut short" in str(reading_of(data[: int(len(data) * share)], "a.eml").lost)


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"a.eml"}))
@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_a_file_cut_short_is_damaged(name, share):
    data = SAMPLES[name]()
    with pytest.raises(DamagedFileError, match=name):
        reading_of(data[: int(len(data) * share)], name)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_corrupted_file_is_named_or_else_read_as_its_checksums_vouch(name):
    data = SAMPLES[name]()
    whole = text_of(data, name)
    for seed in range(40):
        try:
            text = text_of(corrupted(data, seed), name)
        except FileError as error:
            assert not isinstance(error, ConversionError), seed
            assert error.name == name
            assert "word1" not in str(error)
        else:
            assert text == whole or name not in WITH_CHECKSUMS, seed


@each_entry(lambda entry: entry["phrases"])
def test_real_files_give_their_phrases(entry):
    text = text_of((corpus.FOLDER / entry["file"]).read_bytes(), entry["file"])
    assert corpus.missing_phrases(entry, text) == []
    assert "\0" not in text


@each_entry(lambda entry: family_of(entry["mime"]) not in ENDLESS)
def test_real_files_cut_short_are_refused(entry):
    data = (corpus.FOLDER / entry["file"]).read_bytes()
    with pytest.raises(FileError, match=entry["file"]):
        reading_of(data[: len(data) // 2], entry["file"])
