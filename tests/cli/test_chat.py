import os
import select
import subprocess
import sys
import threading

import pytest
from servers import Reply, failure, provider_reply

from filecontent import Store
from filecontent.cli.chat_input import completions, is_dragged, sources_in


def test_lines_are_turns_and_nothing_is_kept(run, server):
    lines = b"First?\n\n/attach b.png\nSecond?\r\n/help\n/quit\nThird?\n"
    status, out, err = run("chat", "a.pdf", "-s", "Be brief", stdin=lines)
    assert (status, out) == (0, "Hello there\n" * 2) and "/attach SOURCE" in err
    first, second = (chat.body for chat in server.chats)
    assert b"7391" in first and b"b.png" not in first
    assert [second.count(text) for text in (b"Be brief", b"First?", b'Second?"')] == [1, 1, 1]
    assert b"b.png" in second and not os.path.exists(os.environ["FILECONTENT_STORE"])


def test_finished_turns_are_saved_and_continued(run, server):
    server.queue.append(lambda request: provider_reply(request, "Cut of", truncated=True))
    status, _, err = run("chat", "-c", "tax", "a.pdf", stdin=b"Failed?\nFirst?\n")
    assert status == 1 and 'Still attached: "a.pdf"' in err
    assert run("chat", "-c", "tax", stdin=b"Second?\n")[0] == 0
    assert b"7391" in server.chats[-1].body
    with Store(os.environ["FILECONTENT_STORE"]) as store:
        assert [message.text for message in store.load("tax")[::2]] == ["First?", "Second?"]


def test_a_refused_file_does_not_spoil_later_turns(run, server):
    lines = b"/attach gone.pdf\n/atach a.pdf\n/attach a.pdf c.wav\nFirst?\nSecond?\n"
    status, out, err = run("chat", stdin=lines)
    assert (status, out, err.count("error: ")) == (1, "Hello there\n", 3)
    (chat,) = server.chats
    assert b"7391" in chat.body and b"c.wav" not in chat.body and b"First?" not in chat.body


def test_files_go_when_a_server_refuses_without_saying_which(run, server):
    server.queue.append(failure(400))
    _, out, err = run("chat", "a.pdf", stdin=b"First?\nSecond?\n")
    assert out == "Hello there\n" and 'No longer attached: "a.pdf"' in err
    assert b"7391" not in server.chats[-1].body


def test_a_loss_is_noted_once_and_a_reply_stays_text(run, server, tmp_path):
    (tmp_path / "menu.txt").write_bytes(b"Caf\xe9")
    server.answer = lambda request: provider_reply(request, "\x1b[2JHi")
    _, out, err = run("chat", "-c", "a", "menu.txt", stdin=b"First?\nSecond?\n")
    assert out == "\\x1b[2JHi\n" * 2 and err.count("lost:") == 1
    assert run("chat", "-c", "a", stdin=b"Third?")[::2] == (0, "")


@pytest.mark.skipif(os.name != "posix", reason="quotes as POSIX shells do")
def test_paths_are_read_and_completed_however_they_are_quoted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my docs").mkdir()
    (path := tmp_path / "my docs" / "it's #1.pdf").touch()
    for spelling in (str(path), f'"{path}" ', path.as_uri()):
        assert sources_in(spelling) == [str(path)] and is_dragged(spelling)
    assert not any(map(is_dragged, [f'"{path}" is what?', "/", "my docs", "it's"]))
    assert completions("/a") == ["/attach "] and completions("Why") == []
    for start in ("", "my", "'my d", "my\\ "):
        assert completions(f"/attach a.pdf {start}") == ["/attach a.pdf my\\ docs/"]
    (line,) = completions("/attach my\\ docs/")
    assert sources_in(line) == ["/attach", "my docs/it's #1.pdf"]


def test_in_a_terminal(run, server, tmp_path):
    pty = pytest.importorskip("pty")
    pytest.importorskip("readline")
    ours, theirs = pty.openpty()
    released = threading.Event()

    def endless():
        yield b'data: {"choices": [{"index": 0, "delta": {"content": "On and on"}}]}\n\n'
        released.wait(60)

    def type_until(keys, expected):
        os.write(ours, keys)
        screen = b""
        while not all(text in screen for text in expected):
            assert select.select([ours], [], [], 30)[0], screen
            screen += os.read(ours, 4096)

    server.queue.append(Reply(endless(), headers={"content-type": "text/event-stream"}))
    program = "import os, sys; os.login_tty(0); from filecontent.cli import main; sys.exit(main())"
    environment = os.environ | {"TERM": "xterm", "HOME": str(tmp_path), "INPUTRC": os.devnull}
    command = [sys.executable, "-c", program, "chat"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        try:
            type_until(b"", [b"> "])
            type_until(b"/att\ta.p\t\r", [b'"a.pdf"', b"> "])
            type_until(b"Stopped?\r", [b"On and on"])
            type_until(b"\x03", [b"not kept", b"> "])
            type_until(b"One\rTwo\r", [b"Hello there", b"> "])
            type_until(b"\x1b[A again\r", [b"Hello there", b"> "])
            os.write(ours, b"\x04")
            assert process.wait(30) == 0
        finally:
            released.set()
            process.kill()
            os.close(ours)
            os.close(theirs)
    body = server.chats[-1].body
    assert all(text in body for text in (b"7391", b"One\\nTwo", b"Two again"))
    assert b"Stopped?" not in body and not list(tmp_path.glob(".*history"))
