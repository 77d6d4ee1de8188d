"""A mail or an archive as one source for each file in it."""

import io
import json
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from make_media import image
from servers import Reply, provider_reply

from filecontent import limits
from filecontent.batch import run_batch
from filecontent.errors import AuthenticationError


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def mail(*attachments):
    message = EmailMessage()
    message["Subject"] = "Invoices"
    message.set_content('<p>Pay by Friday.</p><img src="cid:photo">', subtype="html")
    message.add_related(image(400, 300), "image", "png", cid="<photo>")
    for name, data in attachments:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


@pytest.fixture
def batch(server, connect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    server.answer = lambda request: provider_reply(request, "Fine")
    client = connect("anthropic", max_retries=0)
    return lambda **options: run_batch(
        client, ["in"], "?", "out", **{"each_file": True, "ocr": False} | options
    )


def lines():
    parsed = map(json.loads, Path("out").read_text(encoding="utf-8").splitlines())
    return {line["source"].replace("\\", "/").removeprefix("in/"): line for line in parsed}


def test_attachments_nested_files_and_the_message_are_each_sent_once(batch, server):
    inner = zipped({"x/b.txt": "Invoice B", "c.txt": "Invoice C"})
    Path("in/m.eml").write_bytes(mail(("a.txt", b"Invoice A"), ("a.txt", b"Two"), ("z.zip", inner)))
    Path("in/plain.eml").write_bytes(mail())
    assert batch(dry_run=True).forecast.files == 6
    tally = batch()
    inside = ["(message)", "a.txt", "a (2).txt", "z.zip/x/b.txt", "z.zip/c.txt"]
    assert set(lines()) == {"plain.eml", *(f"m.eml/{path}" for path in inside)}
    assert (tally.total, tally.answered) == (6, 6)
    sent = [json.dumps(chat.json) for chat in server.chats]
    (own,) = (body for body in sent if "(message)" in body)
    assert "Pay by Friday" in own and '"image"' in own and "Invoice A" not in own
    assert sum("Invoice A" in body for body in sent) == 1
    assert (batch().resumed, len(server.chats)) == (6, 6)


def test_a_changed_or_moved_archive_costs_only_what_is_new(batch, server):
    Path("in/a.zip").write_bytes(zipped({"1.txt": "One", "2.txt": "Two"}))
    batch()
    Path("in/a.zip").write_bytes(zipped({"1.txt": "One", "3.txt": "Three"}))
    batch()
    Path("in/a.zip").rename("in/b.zip")
    batch()
    assert (set(lines()), len(server.chats)) == ({"b.zip/1.txt", "b.zip/3.txt"}, 3)
    Path("in/c.zip").write_bytes(zipped({"1.txt": "One"}))
    batch()
    assert "same_as" in lines()["c.zip/1.txt"] and "b.zip/1.txt" in lines()


def test_what_is_left_out_is_counted(batch, server):
    secret = b"API_KEY=hunter2\n"
    Path("in/a.zip").write_bytes(zipped({".env": secret, "e.txt": "", "../up.txt": "Up"}))
    Path("in/m.eml").write_bytes(mail(("prod.env", secret), ("a.txt", b"A")))
    tally = batch(exclude=["(message)"])
    assert set(lines()) == {"a.zip/up.txt", "m.eml/a.txt"}
    assert tally.left_out.total() == 4
    assert not any("hunter2" in json.dumps(chat.json) for chat in server.chats)


def test_a_bad_archive_fails_alone_until_it_is_mended(batch):
    whole = zipped({"a.txt": "A"})
    Path("in/a.zip").write_bytes(whole[:-30])
    Path("in/b.zip").write_bytes(zipped({"bad.zip": whole[:-30], "b.txt": "B"}))
    batch()
    assert {name for name, line in lines().items() if "error" in line} == {"a.zip", "b.zip/bad.zip"}
    Path("in/a.zip").write_bytes(whole)
    batch()
    assert set(lines()) == {"a.zip/a.txt", "b.zip/bad.zip", "b.zip/b.txt"}


def test_nested_archives_share_the_limits(batch, server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 6)
    inner = {f"{n}.zip": zipped({f"{n}{m}.txt": "x" for m in range(3)}) for n in range(2)}
    Path("in/a.zip").write_bytes(zipped(inner))
    batch()
    assert "MAX_MEMBERS" in lines()["a.zip"]["error"] and not server.chats


def test_a_stopped_table_names_the_files_that_were_not_reached(batch, server):
    Path("in/a.zip").write_bytes(zipped({f"{n}.txt": f"Invoice {n}" for n in range(4)}))
    refusal = Reply(status=401, body=b"{}")
    server.answer = lambda request: refusal if server.chats[1:] else provider_reply(request, "Ok")
    with pytest.raises(AuthenticationError):
        batch(concurrency=1, csv="t.csv")
    assert Path("t.csv").read_text(encoding="utf-8-sig").count("stopped before") == 3
