"""The example in the guide to scans needs an extra, so it runs apart from the manual's others."""

import doctest
from pathlib import Path

import pytest

from filecontent.convert.picture_text import can_recognise

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not can_recognise(), reason="needs the ocr extra")
@pytest.mark.usefixtures("extras")
def test_the_example_shows_its_real_output(monkeypatch):
    monkeypatch.chdir(ROOT)
    guide = str(ROOT / "docs" / "scans-and-recordings.md")
    result = doctest.testfile(guide, module_relative=False, verbose=False, encoding="utf-8")
    assert result.attempted and not result.failed
