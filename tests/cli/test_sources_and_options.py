import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from histories import PDF, PNG
from make_documents import zipped
from servers import Reply

from filecontent import FileContent, prepare
from filecontent.cli import main, piped
from filecontent.providers import PROVIDERS

BINARY = bytes(range(256)) * 4
LOSSY = zipped({"a.txt": b"Readable", "b.bin": BINARY})


@pytest.fixture
def run(server, tmp_path, monkeypatch, capsys):
    """Gives the exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FILECONTENT_MODEL", "openai-chat/m")
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    files = {"a/utils.py": b"ONE", "b/utils.py": b"TWO", "b/__init__.py": b"", "x.log": b"LOG"}
    for name, data in (files | {".gitignore": b"*.log"}).items():
        Path("p", name).parent.mkdir(parents=True, exist_ok=True)
        Path("p", name).write_bytes(data)
    return lambda *arguments: (main(arguments), *capsys.readouterr())


@pytest.fixture
def pipe(monkeypatch):
    """The writing end of standard input."""
    reading, writing = os.pipe()
    with open(reading) as reader, open(writing, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", reader)
        monkeypatch.setattr(piped, "_PATIENCE", 0.01)
        yield writer


def lines():
    return [json.loads(line) for line in Path("out").read_text().splitlines()]


@pytest.mark.parametrize("content", [b"+ a diff", b""])
def test_piped_input_is_the_source_unless_it_is_empty(run, server, pipe, content):
    pipe.write(content)
    pipe.close()
    assert run("ask", "Review") == (0, "Hello there\n", "")
    assert content in server.chats[0].body and (b"stdin" in server.chats[0].body) == bool(content)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows waits for any pipe")
def test_a_silent_pipe_is_passed_over(run, server, pipe):
    status, _, err = run("ask", "Why?")
    assert status == 0 and "without standard input" in err


def test_a_pipe_beside_a_source_is_left_unread(run, server, pipe):
    assert run("ask", "p/x.log", "Why?")[2] == ""
    pipe.write(b"next\n")
    assert "was not read" in run("ask", "p/x.log", "Why?")[2]
    assert sys.stdin.readline() == "next\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who feeds a pipe")
def test_a_slow_command_is_waited_for(run, server, pipe, monkeypatch):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=pipe) as command:
        pipe.close()
        monkeypatch.setattr(piped.terminal, "note", lambda _: command.communicate(b"LATE"))
        assert run("ask", "Why?")[0] == 0
    assert b"LATE" in server.chats[0].body


def test_a_file_that_a_loop_is_reading_is_left_to_it(run, server, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"first\nsecond\n")))
    sys.stdin.buffer.readline()
    assert "was not read" in run("ask", "first")[2] and sys.stdin.read() == "second\n"


@pytest.mark.parametrize("command", [["ask", "Why?"], ["batch", "--prompt", "Why?", "-o", "out"]])
def test_a_folder_with_the_shared_options(run, server, tmp_path, command):
    Path("p/c.pdf").write_bytes(PDF)
    options = "-s Terse -p seed=7 -p user=ann --profile openai-chat --text-only --context 32000"
    status, _, err = run(command[0], str(tmp_path / "p"), *command[1:], *options.split())
    assert status == 0 and "Left out 3 files: 1 hidden, 1 empty, 1 ignored by git." in err
    sent = b"".join(chat.body for chat in server.chats).decode()
    assert all(text in sent for text in ("p/a/utils.py", "p/b/utils.py", "7391"))
    assert not any(text in sent for text in ("LOG", "base64", tmp_path.name))
    for chat in server.chats:
        assert (chat.json["seed"], chat.json["user"]) == (7, "ann")
        assert chat.json["messages"][0] == {"role": "system", "content": "Terse"}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_api_is_told_the_relative_path(provider):
    contents = {"d/a.pdf": PDF, "d/b.png": PNG} if provider not in ("deepseek", "local") else {}
    contents["d/c.py"] = b"pass"
    files = [FileContent.from_bytes(data, filename=name) for name, data in contents.items()]
    body = json.dumps(prepare([*files, "Why?"], f"{provider}/m").json())
    assert all(name in body for name in contents)


def test_an_unreadable_file_in_a_folder_is_named_with_the_way_out(run, server):
    Path("p/a/model.bin").write_bytes(BINARY)
    status, _, err = run("ask", "p", "Why?")
    assert status == 1 and "p/a/model.bin" in err and "--exclude" in err and not server.chats
    assert run("ask", "p", "Why?", "--exclude", "*.bin")[0] == 0


def test_fields_are_laid_over_what_the_server_says_and_inspect_agrees(run, server):
    listing = {"data": [{"id": "m", "max_model_len": 3000}]}
    server.routes["/v1/models"] = Reply(json.dumps(listing).encode())
    Path("long.txt").write_text("Some words here. " * 3000)
    assert "3,000" in run("ask", "long.txt", "Why?", "--text-only")[2]
    assert "2,500" in run("ask", "long.txt", "Why?", "--context", "2500")[2]
    assert "refused" in run("inspect", "long.txt", "-m", "openai/m", "--context", "2500")[1]
    assert not server.chats


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("-p seed", "NAME=VALUE"),
        ("-p temperature=hot", "a number"),
        ("-p system=x", "--system"),
        ("-p output=x", "cannot be set"),
        ("--profile-field colour=1", "max_images"),
        ("--profile-field max_images=true", "whole number"),
        ("--profile-field types=png", "image/png"),
        ("--context 0", "above zero"),
    ],
)
def test_a_bad_setting_is_an_error(run, server, option, said):
    status, _, err = run("ask", "Why?", *option.split())
    assert status == 1 and said in err and not server.chats


def test_strict_refuses_before_sending(run, server):
    Path("z.zip").write_bytes(LOSSY)
    for more in ([], ["--in-parts"]):
        status, _, err = run("ask", "z.zip", "Why?", "--strict", *more)
        assert status == 1 and "b.bin" in err and not server.chats


def test_turning_strict_on_and_off_pays_for_nothing_twice(run, server):
    Path("p/z.zip").write_bytes(LOSSY)
    batch = ["batch", "p", "--prompt", "Why?", "-o", "out", "-j", "1"]
    assert run(*batch)[0] == 0
    answered = lines()
    for _ in range(2):
        assert run(*batch, "--strict")[0] == 1
        *whole, lossy = lines()
        assert whole == answered[:2] and "b.bin" in lossy["error"] and "answer" not in lossy
    assert run(*batch)[0] == 0
    assert lines() == answered and len(server.chats) == 3
