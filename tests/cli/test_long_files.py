import json
import os

import pytest
from servers import Reply, provider_reply, whole_reply

from filecontent.cli import terminal

SMALL = ("--context", "6000")


@pytest.fixture(autouse=True)
def long_file(tmp_path):
    lines = [f"Paragraph {n} is about nothing much at all, as they mostly are." for n in range(900)]
    lines[700] = "The zebra is called Quentin."
    (tmp_path / "long.txt").write_text("\n\n".join(lines))


def searching(request):
    body = whole_reply("openai-chat", "", {"query": "zebra"})
    body["choices"][0]["message"]["tool_calls"][0]["function"]["name"] = "search"
    return Reply(body)


def test_an_explored_conversation_goes_on_from_another_folder(run, server, tmp_path, monkeypatch):
    server.queue.append(searching)
    status, out, err = run("ask", "--explore", "-c", "z", "long.txt", "Its name?", *SMALL)
    assert (status, out) == (0, "Hello there\n") and "Read: long.txt" in err
    assert "Quentin" not in run("chats", "export", "z")[1]
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    server.queue.append(searching)
    assert run("ask", "-c", "z", "Sure?", *SMALL)[0] == 0
    assert all(text in server.chats[-1].body for text in (b"Its name?", b"Sure?", b"Quentin"))
    (tmp_path / "long.txt").rename("moved.txt")
    status, _, err = run("ask", "-c", "z", "And now?", *SMALL)
    assert status == 1 and 'long.txt", which is gone' in err
    status, _, err = run("ask", "-c", "z", "moved.txt", "And now?", *SMALL)
    assert status == 0 and "no longer explored" in err
    assert run("ask", "-c", "z", "Still?", *SMALL)[0] == 0


def test_standard_input_and_signatures_are_not_saved(run, server):
    assert run("ask", "--explore", "-c", "a", "What?", stdin=b"Some words")[0] == 0
    assert "standard input, which is not saved" in run("ask", "-c", "a", "More?")[2]
    server.queue.append(Reply(b"Some words"))
    url = f"{server.url}/f.txt?sig=hush"
    assert run("ask", "--explore", "-c", "b", url, "What?", "--allow-private")[0] == 0
    assert "hush" not in run("chats", "export", "b")[1]
    assert "query or login is not saved" in run("ask", "-c", "b", "More?")[2]


def test_files_are_added_to_a_chat_and_taken_off(run, server, tmp_path):
    (tmp_path / "extra.txt").write_text("More")
    lines = b"Hi\n/attach extra.txt\n/detach\nFirst?\n/attach extra.txt\nSecond?\n"
    assert run("chat", "--explore", "long.txt", *SMALL, stdin=lines)[0] == 0
    _, first, second = (chat.body for chat in server.chats)
    assert b"extra.txt" not in first and b"extra.txt" in second and b"long.txt" in second


def test_steps_are_limited_and_the_answer_follows_the_schema(run, server):
    server.queue += [searching, lambda request: provider_reply(request, '{"name": "Quentin"}')]
    options = ("--max-steps", "1", "--schema", '{"type": "object"}', *SMALL)
    status, out, err = run("ask", "--explore", "long.txt", "Name?", *options)
    assert (status, json.loads(out)) == (0, {"name": "Quentin"}) and "limit on steps" in err
    assert "limits of --explore" in run("ask", "long.txt", "Name?", *options)[2]


def test_a_dry_run_sends_and_saves_nothing(run, server):
    dry = ("ask", "--dry-run", "-c", "a")
    status, out, _ = run(*dry, "a.pdf", "What?")
    assert status == 0 and "a.pdf: text" in out and "Requests: 1\n" in out
    assert run(*dry, "long.txt", "What?", *SMALL)[0] == 1
    out = run(*dry, "long.txt", "What?", "--explore", "--max-steps", "3", *SMALL)[1]
    assert "explored with tools" in out and "at most 4\n" in out
    assert "Requests: 1\n" in run(*dry, "a.pdf", "What?", "--explore")[1]
    planned = run(*dry, "long.txt", "What?", "--in-parts", *SMALL)[1]
    assert not server.chats and not os.path.exists(os.environ["FILECONTENT_STORE"])
    run("ask", "long.txt", "What?", "--in-parts", *SMALL)
    assert f"Requests: {len(server.chats) - 1} for the parts" in planned


def test_only_a_terminal_is_asked_before_many_requests(run, server, monkeypatch):
    command = ("ask", "long.txt", "What?", "--in-parts", "--context", "1000")
    assert run(*command)[0] == 0 and (count := len(server.chats)) > 20
    monkeypatch.setattr(terminal, "can_ask", lambda: True)
    status, _, err = run(*command, stdin=b"\n")
    assert status == 1 and "Send them? [y/N]" in err and len(server.chats) == count
    assert run(*command, stdin=b"y\n")[0] == 0 and len(server.chats) == 2 * count
    status, _, err = run(*command, "-y")
    assert status == 0 and "Send them?" not in err


def test_a_chat_sees_a_file_that_changes_between_turns(run, server, tmp_path):
    def changing(request):
        (tmp_path / "note.txt").write_text("Now it is otherwise")
        return provider_reply(request, "Yes")

    (tmp_path / "note.txt").write_text("At first")
    server.queue.append(changing)
    assert run("chat", "--explore", "note.txt", stdin=b"First?\nSecond?\n")[0] == 0
    assert b"At first" in server.chats[0].body and b"otherwise" in server.chats[1].body
