import io
import sys

import pytest
from histories import PDF, PNG
from make_media import pdf, wav

from filecontent.cli import main


@pytest.fixture
def run(server, tmp_path, monkeypatch, capsys):
    """Gives the exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FILECONTENT_MODEL", "openai-chat/m")
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    files = {
        "a.pdf": PDF,
        "b.png": PNG,
        "c.wav": wav(),
        "locked.pdf": pdf("One", "Two", password="pw1"),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)

    def command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return command
