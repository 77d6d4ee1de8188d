import asyncio
import gzip
import logging
import socket
import ssl
import time
import traceback
from types import SimpleNamespace

import pytest
import trustme
from histories import PDF, PNG
from servers import Reply, Server

from filecontent import FileContent
from filecontent.errors import BlockedAddressError, DownloadError
from filecontent.network import proxy_for
from filecontent.sources.download.addresses import is_local_name, is_public
from filecontent.sources.download.share_links import direct_url

pytestmark = pytest.mark.usefixtures("no_backoff")


@pytest.fixture(params=["sync", "async"])
def fetch(request, server):
    def run(url, **options):
        url = server.url + url if url.startswith("/") else url
        options = {"allow_private": True} | options
        if request.param == "sync":
            return FileContent.from_url(url, **options)
        return asyncio.run(FileContent.from_url_async(url, **options))

    return run


@pytest.fixture
def names(monkeypatch):
    """A stand-in for DNS, in which names have only loopback addresses or none."""
    table, real = {}, socket.getaddrinfo

    def lookup(host, *arguments, **options):
        if host in ("127.0.0.1", b"127.0.0.1"):
            return real(host, *arguments, **options)
        if not table.get(host):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return real(table[host].pop(0), *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return table


def redirect(to):
    return Reply(status=302, headers={"location": to})


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.169.254",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "192.0.0.192",
        "168.63.129.16",
        "255.255.255.255",
        "::1",
        "::",
        "fe80::1%eth0",
        "fd00:ec2::254",
        "ff02::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_and_names_that_are_public():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))
    assert not is_local_name("example.org")
    assert all(map(is_local_name, ["localhost", "wiki", "db.INTERNAL.", "a.localhost"]))


@pytest.mark.parametrize(
    ("link", "direct"),
    [
        (
            "https://docs.google.com/document/d/ID1/edit?usp=sharing",
            "https://docs.google.com/document/d/ID1/export?format=docx",
        ),
        (
            "https://docs.google.com/spreadsheets/u/1/d/ID1/edit#gid=5",
            "https://docs.google.com/spreadsheets/d/ID1/export?format=xlsx",
        ),
        (
            "https://drive.google.com/file/d/ID1/view",
            "https://drive.usercontent.google.com/download?id=ID1&export=download&confirm=t",
        ),
        (
            "https://drive.google.com/open?id=ID1",
            "https://drive.usercontent.google.com/download?id=ID1&export=download&confirm=t",
        ),
        (
            "https://www.dropbox.com/scl/fi/x/a.pdf?rlkey=k&dl=0",
            "https://www.dropbox.com/scl/fi/x/a.pdf?rlkey=k&dl=1",
        ),
        (
            "https://github.com/o/r/blob/main/a%20b.pdf#L3",
            "https://github.com/o/r/raw/main/a%20b.pdf",
        ),
        ("https://docs.google.com/document/d/ID1/export?format=pdf", None),
        ("https://github.com.example.org/o/r/blob/main/a.pdf", None),
    ],
)
def test_share_links(link, direct):
    assert direct_url(link) == (direct or link)


def test_loopback_is_refused_by_default_with_no_request(server, fetch):
    for host in ("127.0.0.1", "localhost", "2130706433"):
        with pytest.raises(BlockedAddressError, match="allow_private"):
            fetch(f"http://{host}:{server.server_port}/a.pdf", allow_private=False)
    assert not server.requests


def test_each_hop_is_checked(server, fetch, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(
        "filecontent.sources.download.download.is_public", lambda address: next(verdicts)
    )
    server.routes["/a"] = redirect("/b")
    with pytest.raises(BlockedAddressError):
        fetch("/a", allow_private=False)
    assert [request.path for request in server.requests] == ["/a"]


def test_only_http_is_followed(server, fetch, tmp_path):
    server.routes["/a"] = redirect(tmp_path.as_uri())
    for url in (tmp_path.as_uri(), "a.pdf", "http://", "/a"):
        with pytest.raises(BlockedAddressError, match="http or https"):
            fetch(url)


def test_it_connects_to_the_checked_address_and_verifies_the_name(
    fetch, names, tmp_path, monkeypatch
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("files.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    names |= {"files.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}  # each answers once
    with Server(tls) as server:
        server.routes["/a"] = Reply(PDF)
        assert fetch(f"https://files.test:{server.server_port}/a").data == PDF
        assert server.requests[0].headers["host"] == f"files.test:{server.server_port}"
        with pytest.raises(DownloadError, match="CERTIFICATE_VERIFY_FAILED"):
            fetch(f"https://other.test:{server.server_port}/a")


def test_behind_a_proxy(server, fetch, names, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url.replace("//", "//me:pw@"))
    server.routes["http://files.test/a.pdf"] = Reply(PDF)
    assert fetch("http://files.test/a.pdf", allow_private=False).data == PDF
    assert server.requests[0].headers["proxy-authorization"] == "Basic bWU6cHc="
    for url in ("/a.pdf", "http://wiki/a.pdf"):
        with pytest.raises(BlockedAddressError):
            fetch(url, allow_private=False)
    monkeypatch.setenv("NO_PROXY", "files.test")
    with pytest.raises(DownloadError, match="not found"):
        fetch("http://files.test/a.pdf")
    assert len(server.requests) == 1


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_behind_the_proxy_in_the_settings_of_the_system(monkeypatch, platform):
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setattr("filecontent.network.proxies.sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"https": "http://proxy.test:8080"})
    monkeypatch.setattr("urllib.request.proxy_bypass", lambda host: host == "wiki")
    assert proxy_for("https://files.test/a.pdf") == "http://proxy.test:8080"
    assert proxy_for("https://wiki/a.pdf") is None


def test_credentials_stay_at_their_origin(server, fetch):
    with Server() as other:
        server.routes |= {"/a": redirect("/b"), "/b": redirect(f"{other.url}/pic.png")}
        other.routes["/pic.png"] = Reply(PNG)
        file = fetch(server.url.replace("//", "//me:pw@") + "/a", headers={"X-Key": "k"})
    assert (file.data, file.mime_type, file.filename) == (PNG, "image/png", "pic.png")
    assert [r.headers["authorization"] for r in server.requests] == ["Basic bWU6cHc="] * 2
    assert not {"authorization", "x-key"} & other.requests[0].headers.keys()


@pytest.mark.parametrize(
    ("path", "disposition", "name"),
    [
        ("/dl", 'attachment; filename="r.pdf"', "r.pdf"),
        ("/dl", 'attachment; filename="../../x"', "x"),
        ("/dl", r'attachment; filename="C:\\temp\\x.pdf"', "x.pdf"),
        ("/dl", "attachment; filename=a.pdf; filename*=UTF-8''%EB%B3%B4%EA%B3%A0.pdf", "보고.pdf"),
        ("/dl", 'inline; filename="보고 1.pdf"', "보고 1.pdf"),
        ("/dl", 'attachment; filename=".."', "dl"),
        ("/docs/a%20b.pdf;session=1", "", "a b.pdf"),
        ("/", "", None),
    ],
)
def test_the_name(server, fetch, path, disposition, name):
    headers = {"content-disposition": disposition, "content-type": "binary/octet-stream"}
    server.routes[path] = Reply(PDF, headers=headers)
    file = fetch(f"{path}?sig=SECRET")
    assert (file.filename, file.mime_type) == (name, "application/pdf")
    assert fetch(path, filename="mine.pdf").filename == "mine.pdf"


@pytest.mark.parametrize("declared", ["text/plain", "text/html", "application/vnd.ms-excel"])
def test_text_arrives_as_served(server, fetch, declared):
    data = "이름,도시\n김철수,서울\n".encode("cp949")
    server.routes["/a.csv"] = Reply(data, headers={"content-type": declared})
    file = fetch("/a.csv")
    assert (file.data, file.mime_type) == (data, "text/csv")


@pytest.mark.parametrize("page", [b"<!DOCTYPE html><title>Log in</title>", b"<div>Log in</div>"])
def test_a_login_page_is_not_taken_for_the_file(server, fetch, page):
    server.routes["/login"] = Reply(page, headers={"content-type": "text/html"})
    server.routes |= {"/a.pdf": redirect("/login"), "/a.csv": server.routes["/login"]}
    for kind in ("pdf", "csv"):
        with pytest.raises(DownloadError, match=f"web page.*not a {kind.upper()}"):
            fetch(f"/a.{kind}")
    assert fetch("/login").mime_type == "text/html"


@pytest.mark.parametrize(
    "reply",
    [
        lambda data: Reply(data),
        lambda data: Reply(iter([data[:10], data[10:]])),
        lambda data: Reply(gzip.compress(data), headers={"content-encoding": "gzip"}),
    ],
)
def test_the_cap_counts_decoded_bytes(server, fetch, reply):
    server.queue += [reply(b"a" * 5000), reply(b"a" * 5001)]
    assert fetch("/a", max_bytes=5000).data == b"a" * 5000
    with pytest.raises(DownloadError, match="max_bytes"):
        fetch("/a", max_bytes=5000)


def drip(count):
    for _ in range(count):
        time.sleep(0.05)
        yield b"a"


def test_a_dripping_server_is_stopped_at_the_deadline(server, fetch):
    server.queue.append(Reply(drip(200)))
    with pytest.raises(DownloadError, match=r"deadline of 0\.3 s"):
        fetch("/a", timeout=0.3)


def test_only_what_may_pass_is_retried(server, fetch):
    cut_off = Reply(PDF[:100], headers={"content-length": len(PDF)}, breaks=True)
    server.queue += [Reply(status=503), cut_off, Reply(PDF), Reply(status=404)]
    assert fetch("/a").data == PDF
    with pytest.raises(DownloadError, match="404"):
        fetch("/a")
    assert len(server.requests) == 4
    server.queue += [Reply(status=429, headers={"retry-after": 3600})]
    with pytest.raises(DownloadError, match="429"):
        fetch("/a")


def test_endless_redirects_and_empty_files(server, fetch):
    server.routes |= {"/loop": redirect("/loop"), "/empty": Reply()}
    with pytest.raises(DownloadError, match="redirects more than"):
        fetch("/loop")
    with pytest.raises(DownloadError, match="empty"):
        fetch("/empty")


def test_secrets_in_a_url_appear_nowhere(server, fetch, caplog):
    caplog.set_level(logging.DEBUG)
    secret = "SEC" + "RET"
    server.routes |= {"/ok": redirect(f"/a.pdf?sig={secret}"), "/a.pdf": Reply(PDF)}
    base = server.url.replace("//", f"//me:{secret}@")
    seen = [fetch(f"{base}/ok?sig={secret}").to_dict()]
    for options in ({}, {"allow_private": False}, {"headers": {"x-key": f"{secret}\n!"}}):
        with pytest.raises(DownloadError) as caught:
            fetch(f"{base}/missing?sig={secret}", **options)
        seen += traceback.format_exception(caught.value)
    assert "receive_response_headers" in caplog.text  # the library's own log is left on
    assert secret not in f"{seen}{caplog.text}"


def test_the_event_loop_runs_during_a_download(server):
    async def count_ticks():
        download = asyncio.create_task(FileContent.from_url_async(server.url, allow_private=True))
        ticks = 0
        while not download.done():
            await asyncio.sleep(0.01)
            ticks += 1
        return ticks, download.result().size

    server.queue.append(Reply(drip(20)))
    ticks, size = asyncio.run(count_ticks())
    assert size == 20 and ticks > 10


def test_a_page_is_expected_where_the_name_is_that_of_a_script(server, fetch):
    page = Reply(b"<!doctype html><p>Hi", headers={"content-type": "text/html"})
    server.routes |= {"/index.php": page, "/wiki/Node.js": page, "/login": page}
    server.routes |= {"/get": redirect("/a.pdf"), "/a.pdf": redirect("/login")}
    assert {fetch(path).mime_type for path in ("/index.php", "/wiki/Node.js")} == {"text/html"}
    for path, name in (("/get", None), ("/login", "r.pdf")):
        with pytest.raises(DownloadError, match="not a PDF"):
            fetch(path, filename=name)


@pytest.mark.parametrize(
    ("header", "readings"),
    [
        ("filename*=a; filename*0=b", {"a.pdf", "b"}),  # newer Pythons can read it
        ("filename*=idna''%ED.csv", {"a.pdf"}),
    ],
)
def test_a_name_that_cannot_be_read_is_as_good_as_none(server, fetch, header, readings):
    server.routes["/a.pdf"] = Reply(PDF, headers={"content-disposition": f"attachment; {header}"})
    file = fetch("/a.pdf")
    assert file.filename in readings and file.mime_type == "application/pdf"
