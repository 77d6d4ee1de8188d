"""Real and reported files beside the corpus, with their right answers. Absent ones are skipped."""

import json
import re

import corpus
import pytest

from filecontent import FileContent, to_text
from filecontent.errors import ConversionError, FileError

SAMPLES = corpus.FOLDER.parent / "samples"


def listed(path):
    return json.loads(path.read_text("utf-8")) if path.exists() else []


@pytest.mark.parametrize(
    "case", listed(SAMPLES / "misread" / "expected.json"), ids=lambda case: case["file"]
)
def test_the_text_says_what_the_page_shows(case):
    text = to_text(FileContent.from_file_path(SAMPLES / "misread" / case["file"]))
    assert [wanted for wanted in case["must_contain"] if not re.search(wanted, text)] == []
    assert [wrong for wrong in case["must_not_contain"] if re.search(wrong, text)] == []


@pytest.mark.skipif(not SAMPLES.exists(), reason="no samples")
def test_ordinary_files_are_read_or_refused_for_a_reason():
    failures = []
    for entry in listed(SAMPLES / "wide" / "manifest.json"):
        try:
            to_text(FileContent.from_file_path(SAMPLES / "wide" / entry["file"]))
        except FileError as error:
            if isinstance(error, ConversionError) or entry["status"] == "ok":
                failures.append(str(error))
    assert failures == []
