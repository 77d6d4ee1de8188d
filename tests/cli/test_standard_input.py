import io
import os
import subprocess
import sys

import pytest

from filecontent.cli import piped, terminal


class WindowsPipe(io.FileIO):
    """Claims to be seekable, as a pipe does on Windows, though not under Wine."""

    def seekable(self):
        return True

    def seek(self, *_):
        return 0

    tell = seek


def test_a_slow_pipe_that_claims_to_be_seekable_is_waited_for(monkeypatch):
    reading, writing = os.pipe()
    with io.TextIOWrapper(io.BufferedReader(WindowsPipe(reading)), "utf-8") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(piped, "_PATIENCE", 0.01)
        monkeypatch.setattr(piped, "_is_fed_by_a_command", lambda _: True)
        monkeypatch.setattr(terminal, "note", lambda _: os.write(writing, b"LATE"))
        assert piped.with_piped([]) == ["-"]
        os.close(writing)
        assert stdin.buffer.read(4) == b"LATE"


def test_the_null_device_is_no_terminal_and_no_source(monkeypatch):
    with open(os.devnull, encoding="utf-8") as null:
        monkeypatch.setattr(sys, "stdin", null)
        assert not terminal.is_terminal(null)
        assert piped.with_piped([]) == []


@pytest.mark.skipif(sys.platform != "win32", reason="a Windows console")
def test_a_console_is_a_terminal():
    code = (
        "from filecontent.cli.terminal import is_terminal\n"
        "print(is_terminal(open('CONOUT$', 'wb', buffering=0)))"
    )
    in_new_console = {"creationflags": subprocess.CREATE_NO_WINDOW, "stdin": subprocess.DEVNULL}
    assert subprocess.check_output([sys.executable, "-c", code], **in_new_console) == b"True\r\n"
