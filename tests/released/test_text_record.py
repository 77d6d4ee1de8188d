"""The record that `filecontent text letters -o letters` wrote in 0.2.0 still tells its texts."""

import shutil
from pathlib import Path

from filecontent.cli import main


def test_its_texts_are_known_and_renewed_unless_they_were_edited(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "0.2.0" / "text", tmp_path / "text"))
    Path("letters/a.txt").write_bytes(b"Dear Ada, again")
    Path("letters/b.txt.md").write_bytes(b"Edited")
    for _ in range(2):
        assert main(["text", "letters", "-o", "letters"]) == 0
        assert {path.name: path.read_bytes() for path in Path("letters").glob("*.md")} == {
            "a.txt.md": b"Dear Ada, again\n",
            "b.txt.md": b"Edited",
            "b.txt.md.md": b"Edited\n",
            "b.txt~2.md": b"Dear Bo\n",
        }
