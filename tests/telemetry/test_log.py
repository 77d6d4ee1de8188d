import logging

import pytest
from make_documents import docx
from make_media import pdf
from servers import Reply, failure

from filecontent import FileContent

SECRET = "The vault code is 7391"


@pytest.fixture
def said(caplog):
    caplog.set_level(logging.DEBUG, "filecontent")
    return lambda level: "\n".join(
        record.getMessage()
        for record in caplog.records
        if record.name == "filecontent" and record.levelno >= level
    )


def test_conversions_retries_and_waits_are_told_without_content(said, connect, server, no_backoff):
    server.queue.append(failure(503, f"Bad {SECRET} sk-SECRET"))
    server.queue.append(failure(429, SECRET, {"retry-after": "0.2"}))
    memo = FileContent.from_bytes(docx(SECRET), filename="memo\n.docx")
    client = connect("anthropic")
    client.chat([memo, FileContent.from_bytes(pdf(SECRET), filename="a.pdf"), SECRET])
    client.chat([memo, "Again"])
    info, everything = said(logging.INFO), said(logging.DEBUG)
    assert info.count(r'Converted "memo\n.docx"') == 1 and "as: text" in info
    assert "answered 503: retry 1 of 2" in info and "for the rate limit" in info
    assert "a.pdf" not in info and "a.pdf" in everything and "finish stop" in everything
    assert "vault" not in everything and "SECRET" not in everything
    assert not said(logging.WARNING)


def test_a_download_is_told_without_its_query(said, server, no_backoff):
    server.queue.extend([failure(503), Reply(pdf())])
    FileContent.from_url(f"{server.url}/a.pdf?sig=SECRET", allow_private=True)
    assert "retry 1" in said(logging.INFO) and 'Downloaded "a.pdf"' in said(logging.INFO)
    assert "SECRET" not in said(logging.DEBUG)
