import json

import pytest
from bodies import file
from make_media import pdf
from servers import Reply, provider_reply, whole_reply

from filecontent import ChatMessage, Profile
from filecontent.tools import FileTools, collection
from filecontent.tools.sql import has_sql

SMALL = Profile(context_tokens=8192)
TRUE, FALSE = "The fee is 120.50 euros", "The fee is 999.99 euros"
FILLER = [f"Entry{n}x says that the weather was mild and the road was dry." for n in range(900)]
LOG = file("\n\n".join([*FILLER, TRUE]).encode(), "log.txt")
SALES = file(b"region,amount\n" + b"north,3\nsouth,4\n" * 5000, "sales.csv")
SUM = "SELECT sum(amount) FROM sales"
QUOTED = 'SELECT sum("amount") FROM "sales"'
TWICE = f"{SUM} UNION ALL {SUM}"
SCHEMA = {"type": "object", "properties": {"fee": {"type": "number"}}, "required": ["fee"]}
needs_sql = pytest.mark.skipif(not has_sql(), reason="needs the sql extra")


def calling(name, **arguments):
    body = whole_reply("openai-chat", "", arguments)
    body["choices"][0]["message"]["tool_calls"][0]["function"]["name"] = name
    return Reply(body)


def saying(text):
    return lambda request: provider_reply(request, text)


def prose(quote):
    return f'So it is [1].\n\nQuotes:\n[1] "{quote}"'


def typed(quote, fee=120.5):
    return json.dumps({"answer": {"fee": fee}, "quotes": [{"field": "fee", "quote": quote}]})


def verdict(reply):
    (one,) = reply.meta["evidence"]
    return one["status"], [place["file"] for place in one["places"]]


@pytest.fixture
def client(connect):
    return connect("openai-chat", profile=SMALL, max_retries=0)


@pytest.fixture(params=[(prose, None), (typed, SCHEMA)], ids=["prose", "schema"])
def form(request):
    return request.param


@pytest.mark.parametrize("method", ["explore", "ask_in_parts"])
def test_files_that_fit_are_cited_in_one_request(client, server, form, method):
    server.answer = saying(form[0](TRUE))
    ask = getattr(client, method)
    reply = ask(file(TRUE.encode(), "a.txt"), "Fee?", cite=True, schema=form[1])
    assert verdict(reply) == ("found", ["a.txt"]) and len(server.chats) == 1


@pytest.mark.parametrize("quote", [TRUE, FALSE])
def test_parts_are_checked_against_the_original_and_not_the_notes(client, server, form, quote):
    def answer(request):
        is_last = b"Attached are notes" in request.body
        assert is_last or (b"copied exactly" in request.body and b"Never make" not in request.body)
        return provider_reply(request, form[0](quote) if is_last else f'"{quote}"')

    server.answer = answer
    reply = client.ask_in_parts(LOG, "Fee?", cite=True, schema=form[1])
    assert verdict(reply) == (("found", ["log.txt"]) if quote == TRUE else ("missing", []))
    assert reply.text == ('{"fee": 120.5}' if form[1] else "So it is [1].")
    assert len(server.chats) == len(reply.meta["notes"]) + 1 + (quote == FALSE)
    assert reply.meta["usage"]["total_tokens"] == 18 * len(server.chats)


def test_a_place_has_the_page_of_the_original(connect, server):
    server.answer = lambda request: provider_reply(
        request, prose(TRUE) if b"Attached are notes" in request.body else "NOTHING more"
    )
    profile = Profile(context_tokens=2000)
    long = file(pdf(*FILLER[:199], TRUE), "long.pdf")
    reply = connect("openai-chat", profile=profile).ask_in_parts(long, "Fee?", cite=True)
    (place,) = reply.meta["evidence"][0]["places"]
    assert reply.meta["notes"] and (place["file"], place["page"]) == ("long.pdf", 200)


@pytest.mark.parametrize("max_steps", [1, 5])
@pytest.mark.parametrize("quotes", [[TRUE], [FALSE, TRUE], [FALSE, FALSE]])
def test_explored_quotes_are_checked_and_asked_for_again(client, server, form, quotes, max_steps):
    server.queue += [calling("search", query="fee"), *(saying(form[0](one)) for one in quotes)]
    reply = client.explore(LOG, "Fee?", cite=True, schema=form[1], max_steps=max_steps)
    assert verdict(reply) == (("found", ["log.txt"]) if TRUE in quotes else ("missing", []))
    assert reply.text == ('{"fee": 120.5}' if form[1] else "So it is [1].")
    assert len(server.chats) == len(reply.meta["explored"]["usage"]) == 1 + len(quotes)
    assert reply.meta["usage"]["total_tokens"] == 18 * len(server.chats)
    assert all(chat.body.count(b"Never make up a quote") == 1 for chat in server.chats)
    assert TRUE.encode() in server.chats[-1].body


def test_files_that_the_model_did_not_read_are_not_loaded(client, server, tmp_path):
    for number in range(120):
        (tmp_path / f"{number}.txt").write_text(TRUE)
    loaded = set()

    def load(source):
        loaded.add(source.location)
        return collection._loaded(source)

    server.queue += [calling("read", file="7.txt"), saying(prose(TRUE))]
    tools = FileTools(collection.Collection(tmp_path, load=load))
    status, (name,) = verdict(client.explore(tools, "Fee?", cite=True))
    assert status == "found" and name.endswith("7.txt") and len(loaded) == 1


def test_a_file_that_is_gone_leaves_its_quotes_unchecked(client, server, tmp_path):
    for number in range(120):
        (tmp_path / f"{number}.txt").write_text(TRUE)

    def removing(request):
        (tmp_path / "7.txt").unlink()
        return calling("read", file="8.txt")

    server.queue += [calling("read", file="7.txt"), removing, saying(prose("Only in the 7th"))]
    assert verdict(client.explore(tmp_path, "Fee?", cite=True)) == ("unchecked", [])


def test_no_quote_is_asked_for_again_past_the_limit_on_tokens(client, server):
    body = whole_reply("openai-chat", prose(FALSE))
    body["usage"] = {"prompt_tokens": 5990, "completion_tokens": 10, "total_tokens": 6000}
    server.queue.append(Reply(body))
    reply = client.explore(LOG, "Fee?", cite=True, max_total_tokens=10_000)
    assert verdict(reply) == ("missing", []) and len(server.chats) == 1


@needs_sql
@pytest.mark.parametrize(
    ("ran", "quote", "fee", "status"),
    [
        (SUM, SUM, 35000, "found"),
        (SUM.replace(" FROM", "\n  FROM"), f"{SUM};", 35000, "found"),
        (QUOTED, QUOTED, 35000, "found"),
        (SUM, SUM, 3500, "derived"),
        (SUM, SUM, 1, "derived"),
        (TWICE, TWICE, 2, "derived"),  # the result says "2 rows"
        (SUM, "SELECT max(amount) FROM sales", 4, "missing"),
        ("SELECT 999", "SELECT 999", 999, "missing"),
        ("SELECT nope FROM sales", "SELECT nope FROM sales", 4, "missing"),
        ("SELECT 999 AS x FROM sales", "SELECT 999 AS x FROM sales", 999, "derived"),
    ],
)
def test_a_query_is_evidence(client, server, ran, quote, fee, status):
    server.queue.append(calling("sql", query=ran))
    server.answer = saying(typed(quote, fee))
    reply = client.explore(SALES, "Sum?", cite=True, schema=SCHEMA)
    assert verdict(reply) == (status, [] if status == "missing" else ["sales.csv"])
    assert b"the SQL of that query" in server.chats[0].body


@needs_sql
def test_a_query_of_an_earlier_turn_is_evidence(client, server):
    server.queue.append(calling("sql", query=QUOTED))
    server.answer = saying(prose(QUOTED))
    first = client.explore(SALES, "Sum?", cite=True)
    history = [ChatMessage.from_user("Sum?"), first]
    second = client.explore(SALES, "Sure?", cite=True, history=history)
    assert verdict(first) == verdict(second) == ("found", ["sales.csv"])
