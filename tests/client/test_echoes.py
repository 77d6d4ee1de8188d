"""A server's error may repeat the request. Ours must not."""

import base64
import html
import json
import traceback
from urllib.parse import quote, quote_plus

import pytest
from bodies import asking, file
from histories import HI, PDF
from servers import failure, stream_events, stream_reply

from filecontent.errors import IncompleteReplyError, ProviderError

TEXT = 'Zelda & "Quincy" owe\nMüller 48213 crowns.\n김철수의 비밀 계좌\n'
TELLING = ("Zelda", "Quincy", "ller", "48213", "crowns", "철수", "ucca0", "%EC", "xec", "&#")
ESCAPINGS = {
    "none": str,
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text)),
    "ascii": ascii,
    "bytes": lambda text: repr(text.encode()),
    "url": quote,
    "form of json": lambda text: quote_plus(json.dumps(text)),
    "html": lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    "cut short": lambda text: f"input_value='{text[:19]}...{text[-6:]}'",
    "one value": lambda text: "'Quincy' or 48213",
}


def all_of(error):
    return "".join(traceback.format_exception(error)) + repr(vars(error)) + repr(error)


def error_of(call, *arguments):
    with pytest.raises(ProviderError) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize("escaped", ESCAPINGS.values(), ids=ESCAPINGS)
def test_a_quoted_file_is_left_out_and_the_reason_stays(server, connect, provider, escaped):
    server.answer = failure(400, f"Unexpected {escaped(TEXT)}; try again later", param=TEXT)
    error = error_of(connect(provider).chat, asking(file(TEXT.encode(), "debts.txt")))
    assert [word for word in TELLING if word in all_of(error)] == []
    assert "400: Unexpected" in str(error) and "try again later" in str(error)


def test_the_whole_body_as_an_error(server, send, provider):
    server.answer = lambda request: failure(400, request.body.decode(), code=TEXT)
    error = error_of(send, provider, asking(file(TEXT.encode(), "debts.txt")))
    assert [word for word in TELLING if word in all_of(error)] == []


def test_an_echo_in_the_middle_of_a_stream(server, connect):
    events = [stream_events("openai-chat", "Hello there")[0], {"error": {"message": TEXT}}]
    server.queue.append(stream_reply("openai-chat", events))
    error = error_of(list, connect("openai-chat").stream(asking(file(TEXT.encode(), "a.txt"))))
    assert isinstance(error, IncompleteReplyError) and "Zelda" not in all_of(error)


def test_an_echo_in_the_report_of_a_second_try(server, connect):
    piece = base64.b64encode(PDF).decode()[:24]
    server.queue.append(failure(400, f"Bad PDF {piece} beside {TEXT}"))
    reply = connect("anthropic").chat(asking(file(PDF), file(TEXT.encode(), "a.txt")))
    report = str(reply.meta["report"])
    assert "Bad PDF" in report and "Zelda" not in report and piece[:12] not in report


def test_words_shared_by_chance_stay(server, connect):
    server.answer = failure(400, "The limit of the model is lower.")
    error = error_of(connect("openai").chat, asking(file(b"The end of the road is near.", "a.txt")))
    assert str(error).endswith("The limit of the model is lower.")


@pytest.mark.parametrize("escaped", [str, quote, json.dumps, lambda text: text[:-3]])
def test_an_echoed_login(server, connect, escaped):
    server.answer = lambda request: failure(401, escaped(request.headers["authorization"]))
    url = server.url.replace("//", "//me:open%3F%3Fsesame@")
    error = error_of(connect("openai", base_url=url, api_key=None).chat, HI)
    assert "Basic" in str(error) and server.chats[0].headers["authorization"][6:14] not in all_of(
        error
    )


def test_a_word_that_is_also_in_the_key_stays(server, connect):
    server.answer = failure(400, "Field required")
    assert "required" in str(error_of(connect("openai", api_key="sk-no-key-required").chat, HI))


def test_an_echoed_aws_token(server, connect, monkeypatch):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "REGION"):
        monkeypatch.setenv(f"AWS_{name}", f"Hidden/{name}")
    server.answer = lambda request: failure(403, request.headers["x-amz-security-token"])
    assert "Hidden" not in all_of(error_of(connect("bedrock", api_key=None).chat, HI))
