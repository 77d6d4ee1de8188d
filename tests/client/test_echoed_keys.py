"""However a key is given, a server that repeats it cannot put it in an error."""

import itertools
import traceback

import pytest
from servers import failure, stream_reply

from filecontent import ChatMessage
from filecontent.errors import FileContentError, ProviderError

KEY = "tok-plumtree-9Zq41"
HI = [ChatMessage.from_user("Hi")]


def shown(caught):
    return "".join(traceback.format_exception(caught.value)) + repr(vars(caught.value))


@pytest.mark.parametrize("in_stream", [False, True])
@pytest.mark.parametrize(
    ("options", "params"),
    [
        ({"api_key": lambda: KEY}, {}),
        ({"headers": {"X-Gateway-Key": KEY}}, {}),
        ({"headers": {"Authorization": f"Bearer {KEY}"}}, {}),
        ({}, {"extra_headers": {"X-Gateway-Key": KEY}}),
        ({}, {"extra_headers": {"Authorization": f"Bearer {KEY}"}}),
    ],
)
def test_a_repeated_key_is_hidden(server, connect, options, params, in_stream):
    said = f"Unknown caller {KEY}"
    event = {"type": "error", "message": said}
    server.answer = stream_reply("openai", [event]) if in_stream else failure(401, said)
    client = connect("openai", **options)
    with pytest.raises(ProviderError, match="Unknown caller") as caught:
        list(client.stream(HI, **params)) if in_stream else client.chat(HI, **params)
    assert KEY in str(server.chats[0].headers) and "plumtree" not in shown(caught)


def test_a_key_is_hidden_after_another_call_has_got_the_next(server, connect):
    keys = (f"tok-plumtree-{number}" for number in itertools.count())
    client = connect("openai", api_key=lambda: next(keys))

    def late_refusal(request):
        client.chat(HI)
        return failure(401, f"Expired {request.headers['authorization'].split()[1]}")

    server.queue.append(late_refusal)
    with pytest.raises(ProviderError, match="Expired") as caught:
        client.chat(HI)
    assert "plumtree" not in shown(caught)


@pytest.mark.parametrize("way", ["api_key", "headers", "extra_headers"])
def test_a_key_that_no_header_can_hold_is_not_shown(connect, way):
    key = f"{KEY}\nmore"
    options = {"api_key": {"api_key": lambda: key}, "headers": {"headers": {"x-key": key}}}
    params = {"extra_headers": {"x-key": key}} if way == "extra_headers" else {}
    with pytest.raises(FileContentError) as caught:
        connect("openai", max_retries=0, **options.get(way, {})).chat(HI, **params)
    assert "plumtree" not in shown(caught)
