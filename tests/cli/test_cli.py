import json
import os
import subprocess
import sys

import pytest
from histories import PNG
from make_documents import zipped
from make_media import PAGE, drawn_pdf, place, scan, wav, write
from servers import Reply, provider_reply

from filecontent import ChatMessage, Store


def test_ask_takes_paths_urls_and_standard_input_and_keeps_nothing(run, server):
    server.routes["/r.txt"] = Reply(b"From the web")
    url = f"{server.url}/r.txt?sig=SECRET"
    status, out, err = run(
        "ask", "a.pdf", url, "--allow-private", "-", "Why?", stdin=b"From a pipe"
    )
    assert (status, out) == (0, "Hello there\n") and "Downloading" in err
    assert all(
        text in server.chats[0].body for text in (b"7391", b"From the web", b"From a pipe", b"Why?")
    )
    assert "SECRET" not in err + server.chats[0].body.decode()
    assert not os.path.exists(os.path.dirname(os.environ["FILECONTENT_STORE"]))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["ask", "gone.pdf", "Why?"], "gone.pdf"),
        (["ask", "a.pdf"], "must be the question"),
        (["ask", "a.pdf", "typo.pdf"], "must be the question"),
        (["ask", "http://127.0.0.1/a?sig=SECRET"], "must be the question"),
        (["chats", "show", "a", "http://127.0.0.1/a?sig=SECRET"], "unrecognized"),
        (["ask", "c.wav", "Why?"], "c.wav"),
        (["ask", "a.pdf", "Why?", "-m", "gpt"], "provider/name"),
        (["ask", "a.pdf", "Why?", "-m", "gemini/m"], "GOOGLE_API_KEY"),
        (["ask", "a.pdf", "Why?", "--pages", "7"], "7"),
        (["ask", "a.pdf", "Why?", "--schema", "a.pdf"], "not JSON"),
        (["ask"], "QUESTION"),
        (["text", "locked.pdf"], "FILECONTENT_PASSWORD"),
        (["text", "b.png"], "vision"),
        (["text", "b.png", "--pages", "1"], "--pages"),
        (["inspect", "a.pdf", "-m", "x/y"], "provider/name"),
        (["chats", "show"], "NAME"),
        (["chats", "delete-uploads", "-m", "local/m"], "provider"),
        (["ask", "Why?", "-m", "local/m", "--base-url", "http://127.0.0.1"], "openai-chat"),
    ],
)
def test_an_error_is_one_line(run, server, arguments, said):
    status, out, err = run(*arguments)
    assert status != 0 and not out and not server.chats
    assert err.startswith("error: ") and err.count("\n") == 1 and said in err
    assert "SECRET" not in err


def test_a_conversation_goes_on_with_another_model_and_without_failed_turns(run, server):
    assert run("ask", "-c", "tax", "a.pdf", "First?")[0] == 0
    server.queue.append(lambda request: provider_reply(request, "Cut of", truncated=True))
    status, out, err = run("ask", "-c", "tax", "Failed?")
    assert (status, out) == (1, "Cut of\n") and "cut off" in err
    os.remove("a.pdf")
    assert run("ask", "-c", "tax", "-m", "anthropic/m", "Second?")[0] == 0
    body = server.chats[-1].body
    assert b"7391" in body and b"First?" in body and b"Failed?" not in body

    assert run("chats")[1] == "tax\n"
    assert "[a.pdf, application/pdf" in run("chats", "show", "tax")[1]
    exported = json.loads(run("chats", "export", "tax")[1])
    with Store(os.environ["FILECONTENT_STORE"]) as store:
        assert [*map(ChatMessage.from_dict, exported)] == store.load("tax")
    assert run("chats", "delete", "tax")[0] == 0 and run("chats", "list")[1] == ""


def test_control_characters_do_not_reach_the_terminal(run, server):
    server.answer = lambda request: provider_reply(request, "\x1b]0;title\x07Hi")
    assert run("ask", "-c", "a", "Why?")[1] == "\\x1b]0;title\\x07Hi\n"
    assert "\x1b" not in run("chats", "show", "a")[1] + run("text", "\x1b[2J.pdf")[2]


def test_text_with_pages_and_a_password(run, monkeypatch):
    monkeypatch.setenv("FILECONTENT_PASSWORD", "pw1")
    status, out, _ = run("text", "locked.pdf", "--pages", "2")
    assert status == 0 and "Two" in out and "One" not in out
    monkeypatch.setenv("FILECONTENT_PASSWORD", "guess9")
    status, _, err = run("text", "locked.pdf")
    assert status == 1 and "password" in err and "guess9" not in err


def test_inspect_shows_facts_and_deliveries_and_sends_nothing(run, server):
    document, picture, sound, locked = json.loads(
        run("inspect", "--json", "a.pdf", "b.png", "c.wav", "locked.pdf")[1]
    )
    assert (document["pages"], picture["width"], picture["size"]) == (1, 40, len(PNG))
    assert document["delivery"]["anthropic"]["sent_as"] == "native"
    assert document["delivery"]["compatible"]["sent_as"] == "text"
    assert [sound["delivery"][name]["sent_as"] for name in ("gemini", "anthropic")] == [
        "native",
        "refused",
    ]
    assert "password" in locked["delivery"]["openai"]["why"][0]
    assert "40x30 pixels" in run("inspect", "b.png", "-m", "gemini/m")[1] and not server.requests


def test_batch(run, server):
    server.answer = lambda request: provider_reply(request, '{"total": 3}')
    schema = '{"type": "object", "required": ["total"]}'
    status, _, err = run(
        "batch", "*.pdf", "--prompt", "Total?", "-o", "out.jsonl", "--schema", schema, "-j", "1"
    )
    with open("out.jsonl") as output:
        good, bad = map(json.loads, output)
    assert (status, good["answer"]) == (1, {"total": 3}) and "password" in bad["error"]
    assert "1 answered, 1 failed" in err


def test_it_runs_as_a_program():
    done = subprocess.run(
        [sys.executable, "-m", "filecontent", "--help"], capture_output=True, check=True
    )
    assert b"inspect" in done.stdout


def test_text_says_what_it_could_not_read(run):
    painters = (
        lambda page: write(page, "Cover"),
        lambda page: place(page, scan("Hi"), 0, 0, *PAGE),
    )
    status, out, err = run("text", "-", stdin=drawn_pdf(*painters))
    assert status == 0 and "Cover" in out and "no text to read on page 2" in err


def test_a_system_message_is_not_repeated(run, server):
    for question in ("First?", "Second?"):
        run("ask", "-c", "a", "-s", "Be brief", question)
    assert server.chats[-1].body.count(b"Be brief") == 1


@pytest.mark.parametrize(
    "spelling",
    [
        " http://{}/a.pdf?sig=SECRET",
        "http://{}/a b.pdf?sig=SECRET",
        "http://{}/a.pdf?name=a b&sig=SECRET",
        "{}/a.pdf?sig=SECRET",
        "{}/a b.pdf?sig=SECRET",
        "{}/a.pdf?next=http://SECRET",
        "ann:SECRET@{}/a.pdf",
    ],
)
def test_a_mangled_signed_url_is_never_shown_or_sent(run, server, tmp_path, spelling):
    url = spelling.format(server.url.removeprefix("http://"))
    for arguments in (
        ["ask", url],
        ["ask", url, "Why?"],
        ["text", "a.pdf", url],
        ["text", "a.pdf", f"--url={url}"],
        [url],
        ["batch", url, "--prompt", "Why?", "-o", "out.jsonl"],
    ):
        status, out, err = run(*arguments)
        assert status and "SECRET" not in out + err, arguments
    assert "SECRET" not in (tmp_path / "out.jsonl").read_text() and not server.chats


def test_type_states_the_charset_of_text_and_leaves_other_files_alone(run, server, tmp_path):
    (tmp_path / "note").write_bytes("Да".encode("koi8-r"))
    stated = ("--type", "text/plain; charset=koi8-r")
    assert run("text", "note", *stated) == (0, "Да\n", "")
    assert run("ask", "note", "a.pdf", "Why?", "--pages", "1", *stated)[0] == 0
    assert run("batch", "note", "--prompt", "Why?", "-o", "out.jsonl", *stated)[0] == 0
    assert ["Да" in str(json.loads(chat.body)) for chat in server.chats] == [True, True]
    for wrong in ("koi8-r", "text/plain; charset=klingon"):
        assert "charset" in run("text", "note", "--type", wrong)[2]


def test_text_notes_what_is_lost_of_inner_files(run, tmp_path):
    inner = zipped({"menu.txt": b"Caf\xe9", "c.wav": wav()})
    (tmp_path / "all.zip").write_bytes(zipped({"inner.zip": inner}))
    status, _, err = run("text", "all.zip")
    assert status == 0 and "menu.txt" in err and "guess" in err and "c.wav" in err
