from io import BytesIO

import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from openpyxl import Workbook

from filecontent import FileContent, to_text, unlock
from filecontent.cli import main
from filecontent.data.media_types import names
from filecontent.errors import LockedFileError


def workbook(password):
    book = Workbook()
    book.active["A1"] = "Harbour"
    book.save(opened := BytesIO())
    OOXMLFile(opened).encrypt(password, locked := BytesIO())
    return locked.getvalue()


@pytest.fixture(scope="module")
def locked():
    return workbook("sesame")


def test_the_password_opens_it_and_shows_its_type(locked):
    file = unlock(FileContent.from_bytes(locked, filename="book"), "sesame")
    assert file.mime_type == names.XLSX
    assert "Harbour" in to_text(file)
    assert unlock(file, "any").payload.data == file.payload.data


def test_no_password_and_a_wrong_one_are_told_apart(locked):
    file = FileContent.from_bytes(locked, filename="book.xlsx")
    with pytest.raises(LockedFileError, match="use unlock"):
        to_text(file)
    with pytest.raises(LockedFileError, match="wrong"):
        unlock(file, "barley")


def test_excels_default_password_is_tried_unasked():
    file = FileContent.from_bytes(workbook("VelvetSweatshop"), filename="book.xlsx")
    assert "Harbour" in to_text(file)


def test_commands_take_the_password_from_the_environment(locked, tmp_path, monkeypatch, capsys):
    (path := tmp_path / "book.xlsx").write_bytes(locked)
    monkeypatch.setenv("FILECONTENT_PASSWORD", "sesame")
    main(["text", str(path)])
    assert "Harbour" in capsys.readouterr().out
