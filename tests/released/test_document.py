"""A document's JSON form of version 1, with every key that it has, opens whole."""

import json
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

from filecontent import Document, FileContent, Place, prepare, to_text
from filecontent.document import model

PATH = Path(__file__).parent / "0.3.0" / "document.json"


def test_every_key_is_read_and_written_again():
    data = json.loads(PATH.read_bytes())
    document = Document.from_dict(data)
    assert document.to_dict() == data
    assert document.blocks[0].place == Place("report.pdf", 12, box=(0.1, 0.1, 0.5, 0.15))
    assert document.tables[1].rows() == [["item", "count"], ["pears", "3"], ["plums", "5"]]
    assert str(document.lost[0]) == "logos or icons on page 12"


def test_it_is_a_file_that_a_model_reads():
    file = FileContent.from_file_path(PATH)
    text = to_text(file, ocr=False)
    for words in ("[Page 12]\n# Harvest", "m²[^1]", "[hidden row] pears;3\n[row 7]", "Blåbær"):
        assert words in text
    assert "It was read." in text and "Orchard" in text
    assert prepare([file], "anthropic/claude-haiku-4-5").report[0].images == 1


def test_the_model_has_no_field_that_the_format_lacks():
    """A new field is a new key, which a release before it refuses: it needs a new version."""
    classes = {one for one in vars(model).values() if isinstance(one, type) and is_dataclass(one)}
    names = {field.name for one in classes - {model.Lines, model.Blob} for field in fields(one)}
    assert names - set(re.findall(r'"(\w+)":', PATH.read_text("utf-8"))) == {"blob", "source"}
