"""An optional folder of real files with a manifest. Tests that read it skip where it is absent."""

import json
import os
import re
import unicodedata
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("FILECONTENT_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
_MANIFEST = FOLDER / "manifest.json"
ENTRIES = json.loads(_MANIFEST.read_text("utf-8")) if _MANIFEST.exists() else []

needs_corpus = pytest.mark.skipif(not ENTRIES, reason="no corpus")
each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=[entry["file"] for entry in ENTRIES])


def _normalised(text):
    text = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[\\*_]", "", text).split())


def missing_phrases(entry, text):
    """The entry's phrases that `text` lacks. Spaces do not count in Chinese, Japanese or Korean."""
    spaced = _normalised(text)
    joined = spaced.replace(" ", "")

    def found(phrase):
        is_cjk = re.search("[\u3040-\u9fff\uac00-\ud7af]", phrase)
        return phrase.replace(" ", "") in joined if is_cjk else phrase in spaced

    return [phrase for phrase in entry["phrases"] if not found(_normalised(phrase))]
