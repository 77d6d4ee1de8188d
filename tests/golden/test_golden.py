"""Files that a real program saved, each beside the text that it must give. See make.py."""

from pathlib import Path

import pytest

from filecontent import FileContent, to_text

FILES = sorted(
    path for path in (Path(__file__).parent / "files").glob("[a-z]*") if path.suffix != ".txt"
)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_a_file_gives_the_text_beside_it(file):
    text = to_text(FileContent.from_bytes(file.read_bytes(), filename=file.name), ocr=False)
    assert f"{text}\n" == Path(f"{file}.txt").read_text("utf-8")
