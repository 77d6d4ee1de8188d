"""Every key and password here is made up."""

import bz2
import gzip
import json
import lzma
from io import BytesIO

import pytest
from make_documents import reading_of, tarred, zipped

from filecontent import FileContent, to_text
from filecontent.sources.finding import find, omissions
from filecontent.sources.withholding import secret_in

BODY = "MadeUp" * 11


def armoured(kind, headers=""):
    return f"-----BEGIN {kind}-----\n{headers}{BODY}\n{BODY}\n-----END {kind}-----\n".encode()


SECRETS = {
    "id_rsa": b"MadeUp",
    "keys/ID_ED25519.bak": b"MadeUp",
    "server.key": b"MadeUp",
    "store.p12": b"MadeUp",
    "prod.env": b"A=MadeUp",
    "prod.env.local": b"A=MadeUp",
    "prod.env.gz": gzip.compress(b"A=MadeUp"),
    "deploy": armoured("OPENSSH PRIVATE KEY"),
    "wide.txt": armoured("EC PRIVATE KEY").decode().encode("utf-16"),
    "pgp.asc": armoured("PGP PRIVATE KEY BLOCK", "Comment: Ada\n\n"),
    "both.pem": armoured("CERTIFICATE") + armoured("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\n\n"),
    "account.json": json.dumps({"private_key": armoured("PRIVATE KEY").decode()}).encode(),
    "key.der": b"\x30\x82\x04\xbe\x02\x01\x00\x30\x0dMadeUp",
    "variables": b"\xef\xbb\xbf# Live\r\nexport HOST=db\r\nDB_PASSWORD='MadeUp'\r\n",
    "database.txt": b"DATABASE_URL=postgres://app:MadeUp@db/app\n",
}
ORDINARY = {
    "talk.key": zipped({"Index/Document.iwa": b"x"}),
    "public.key": armoured("PGP PUBLIC KEY BLOCK"),
    "cert.pem": armoured("CERTIFICATE"),
    "cert.der": b"\x30\x82\x03\x10\x30\x82\x01\xf8\xa0\x03\x02\x01\x02",
    "id_rsa.pub": f"ssh-rsa {BODY} ada".encode(),
    "example.env": b"API_KEY=yours",
    "jest.env.js": b"export default {}",
    "env.py": b"TOKEN=read()\nprint(TOKEN)",
    "parse.py": b'START = "-----BEGIN PRIVATE KEY-----"\nEND = "-----END PRIVATE KEY-----"',
    "limits.conf": b"MAX_TOKENS=5\nAPI_KEY=\nTOKEN=${TOKEN}\n",
    "src/config": b"[core]",
    "packed.tar": tarred({"key": armoured("PRIVATE KEY")}),
}


def seven_zipped(members):
    with pytest.importorskip("py7zr").SevenZipFile(whole := BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(data, name)
    return whole.getvalue()


def test_folders_and_globs_give_no_secret_but_a_named_one_is_taken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in (SECRETS | ORDINARY).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for source in (".", "*", "**/*"):
        found = find([source])
        assert {file.name for file in found.files} == set(ORDINARY)
        assert set(found.secrets) == set(SECRETS) and found.left_out.total() == len(SECRETS)
    assert '"account.json"' in omissions(found.left_out, found.secrets)
    found = find([".", *SECRETS])
    assert len(found.files) == len(SECRETS | ORDINARY) and not found.left_out


@pytest.mark.parametrize(
    "pack", [zipped, tarred, seven_zipped, lambda members: lzma.compress(tarred(members))]
)
def test_an_archive_gives_no_secret_and_says_so(pack):
    secrets = SECRETS | {".env": b"A=MadeUp", "p/.env.production": b"A=MadeUp", ".npmrc": b"MadeUp"}
    ordinary = ORDINARY | {".env.example": b"TOKEN=yours", ".github/ci.yml": b"on: push"}
    records = {"p/.git/config": b"MadeUp", "p/.git/HEAD": b"MadeUp"}
    reading = reading_of(pack(secrets | ordinary | records))
    assert {part.name for part in reading.parts if not isinstance(part, str)} == set(ordinary)
    assert {note.partition(",")[0] for note in reading.lost} == {*secrets, "p/.git/"}


def test_a_packed_secret_is_read_only_if_it_is_the_file_that_was_named():
    def text(data, name):
        return to_text(FileContent.from_bytes(data, filename=name))

    key = armoured("PRIVATE KEY")
    assert "MadeUp" in text(key, "id_rsa") and "MadeUp" in text(gzip.compress(key), "id_rsa.gz")
    nested = text(zipped({"in.zip": zipped({"a": key}), "b.bz2": bz2.compress(key)}), "all.zip")
    assert "MadeUp" not in nested and nested.count("with a private key") == 2


@pytest.mark.parametrize(
    ("name", "data", "is_secret"),
    [
        ("env.prod", b"db_password=MadeUp\n", True),
        ("app.env.qa", b"# QA\nDB_PASSWORD = MadeUp\n", True),
        ("keys.txt", b"STRIPE_KEY=MadeUp\n", True),
        ("env.md", b"# The environment\n\nSet it up first.\n", False),
        ("answers.key", b"1. B\n2. C\n", False),
        ("Makefile", b"PASS=1\nCC=gcc\n", False),
    ],
)
def test_content_decides_where_the_name_does_not(name, data, is_secret):
    assert bool(secret_in(name, data)) is is_secret
