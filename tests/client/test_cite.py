import asyncio
import copy
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from servers import MODELS, Reply, failure, provider_reply, whole_reply

from filecontent import AsyncClient, ChatMessage, FileContent, ToolCall, prepare
from filecontent.errors import InvalidInputError

BILL = FileContent.from_bytes(b"Invoice from Acme\n\nTotal due: 120.50 EUR\n", filename="bill.txt")
ASKED = [BILL, "What is due?"]
TRUE, MISQUOTED, INVENTED = "Total due: 120.50 EUR", "Total due: 120.60 EUR", "Pay 999.99 now"
PDF = Path(__file__).parents[2] / "examples" / "invoice.pdf"


@dataclass
class Bill:
    total: float

    def __post_init__(self):
        if self.total < 0:
            raise ValueError("the total is negative")


def prose(quote, text="It is 120.50 [1]."):
    return f'{text}\n\nQuotes:\n[1] "{quote}"'


def typed(total, quote):
    return json.dumps({"answer": {"total": total}, "quotes": [{"field": "total", "quote": quote}]})


def answer(server, *texts, **how):
    server.queue.extend(lambda got, text=text: provider_reply(got, text, **how) for text in texts)


def statuses(reply):
    return [(one.get("number") or one["field"], one["status"]) for one in reply.meta["evidence"]]


def test_a_true_quote_is_found(server, send, provider):
    answer(server, prose(TRUE))
    reply = send(provider, ASKED, cite=True)
    assert reply.text == "It is 120.50 [1]." and statuses(reply) == [(1, "found")]
    assert reply.meta["evidence"][0]["places"] and len(server.chats) == 1
    assert b"Quotes:" in server.chats[0].body and b'"cite"' not in server.chats[0].body
    assert send.pieces == (["It is", " 120.50 [1]."] if send.streams else [])


@pytest.mark.parametrize("quote", [MISQUOTED, INVENTED])
def test_a_false_quote_is_asked_about_once(server, connect, provider, quote):
    answer(server, prose(quote), prose(quote))
    reply = connect(provider).chat(ASKED, cite=True)
    assert statuses(reply) == [(1, "missing")] and not reply.meta["evidence"][0]["places"]
    assert len(server.chats) == 2 and reply.meta["usage"]["total_tokens"] == 36
    assert server.chats[1].body.count(quote.encode()) == 2


def test_prose_that_was_shown_keeps_its_words(server, send):
    answer(server, prose(MISQUOTED, "First [1]."), prose(TRUE, "Second [1]."))
    reply = send("openai", ASKED, cite=True)
    assert statuses(reply) == [(1, "found")]
    assert reply.text == ("First [1]." if send.streams else "Second [1].")
    assert "".join(send.pieces) == (reply.text if send.streams else "")


def test_a_mark_without_a_quote_is_missing(server, send):
    answer(server, prose(TRUE, "Due [1] today [2]."), "Sorry.")
    reply = send("ollama", ASKED, cite=True)
    assert statuses(reply) == [(1, "found"), (2, "missing")] and reply.text == "Due [1] today [2]."


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("It is 120.50 [1].\n\nQuotes:\n", {}),
        (prose(INVENTED), {"truncated": True}),
        (prose(INVENTED), {"call": {"a": 1}}),
    ],
)
def test_replies_that_are_left_whole(server, send, text, how):
    answer(server, text, **how)
    reply = send("anthropic", ASKED, cite=True)
    assert (reply.text, reply.meta["evidence"], len(server.chats)) == (text, [], 1)
    assert "".join(send.pieces) == (text if send.streams else "")


def test_a_refusal_is_left_whole(server, connect):
    server.queue.append(Reply(whole_reply("anthropic", "No.") | {"stop_reason": "refusal"}))
    reply = connect("anthropic").chat(ASKED, schema=Bill, cite=True)
    assert (reply.text, reply.meta["evidence"], len(server.chats)) == ("No.", [], 1)


@pytest.mark.parametrize("quote", [MISQUOTED, INVENTED])
def test_a_value_may_be_corrected(server, connect, provider, quote):
    answer(server, typed(999.99, quote), typed(120.5, TRUE))
    result = connect(provider).extraction(ASKED, Bill, cite=True)
    assert result.value == Bill(120.5) and result.evidence["total"].status == "found"
    assert result.usage["total_tokens"] == 36 and list(result.files) == [BILL]


def test_the_text_is_the_callers_json(server, send, provider):
    answer(server, typed(120.5, TRUE))
    reply = send(provider, ASKED, schema=Bill, cite=True)
    assert json.loads(reply.text) == {"total": 120.5} and statuses(reply) == [("total", "found")]
    assert send.pieces == ([reply.text] if send.streams else [])


@pytest.mark.parametrize("second", ["Sorry.", typed("x", TRUE), typed(-1, TRUE), None])
def test_the_first_answer_stays_if_the_second_is_no_use(server, connect, second):
    answer(server, typed(999.99, INVENTED), *[second] * bool(second))
    server.queue.append(failure(400))
    result = connect("openai").extraction(ASKED, Bill, cite=True)
    assert result.value == Bill(999.99) and result.evidence["total"].status == "missing"
    assert result.usage["total_tokens"] == (36 if second else 18)


def test_an_invalid_answer_is_still_corrected(server, connect):
    answer(server, typed(-1, INVENTED), typed(120.5, TRUE))

    async def extract():
        async with connect("gemini", AsyncClient) as client:
            return await client.extract(ASKED, Bill, cite=True)

    assert asyncio.run(extract()) == Bill(120.5)
    assert len(server.chats) == 2 and b"is negative" in server.chats[1].body


def test_a_tools_file_is_evidence(server, connect):
    call = ToolCall("lookup", {}, "c1")
    history = [
        ChatMessage.from_user("What is due?"),
        ChatMessage.from_assistant(tool_calls=[call]),
        ChatMessage.from_tool([BILL], call),
    ]
    answer(server, prose(TRUE))
    assert statuses(connect("anthropic").chat(history, cite=True)) == [(1, "found")]


def test_without_files_nothing_is_checked(server, connect):
    answer(server, prose(TRUE))
    assert statuses(connect("openai").chat("Well?", cite=True)) == [(1, "unchecked")]


def test_a_cited_reply_serves_as_history(server, connect, provider):
    answer(server, prose(TRUE), prose("Invoice from Acme", "Acme [1]."))
    client, history = connect(provider), [ChatMessage.from_user(content_parts=ASKED)]
    stored = json.dumps(client.chat(history, cite=True).to_dict())
    history += [ChatMessage.from_dict(json.loads(stored)), ChatMessage.from_user("To whom?")]
    before = copy.deepcopy([one.to_dict() for one in history])
    assert statuses(client.chat(history, cite=True)) == [(1, "found")]
    assert [one.to_dict() for one in history] == before and len(history[0]) == 2
    assert f'[1] \\"{TRUE}'.encode() in server.chats[1].body


@pytest.mark.parametrize("vendor", ["anthropic", "bedrock"])
def test_a_vendors_citations_are_checked_too(server, connect, vendor):
    body = whole_reply(vendor, "It is 120.50.")
    if vendor == "anthropic":
        cited = [{"type": "char_location", "cited_text": TRUE}, {"url": "u", "cited_text": "Web"}]
        body["content"][0]["citations"] = cited
    else:
        cited = [{"sourceContent": [{"text": TRUE}]}]
        block = {"content": [{"text": "It is 120.50."}], "citations": cited}
        body["output"]["message"]["content"] = [{"citationsContent": block}]
    server.queue.append(Reply(body))
    reply = connect(vendor).chat(ASKED, cite=True)
    assert statuses(reply) == [(1, "found")] and reply.meta["citations"] == cited


@pytest.mark.parametrize("vendor", ["anthropic", "bedrock"])
def test_a_schema_leaves_a_vendors_citations_off(vendor):
    body = prepare([PDF, "Total?"], MODELS[vendor], schema=Bill, cite=True).json()
    assert '"citations"' not in json.dumps(body)


@pytest.mark.parametrize("profile", ["openai", "ollama"])
def test_a_pdf_is_checked_as_it_is_or_as_text(server, connect, profile):
    answer(server, prose("Invoice"))
    reply = connect("openai", profile=profile).chat([PDF, "What is it?"], cite=True)
    assert (reply.meta["report"][0]["sent_as"] == "native") == (profile == "openai")
    assert reply.meta["evidence"][0]["places"][0]["page"] == 1


@pytest.mark.parametrize("params", [{}, {"schema": Bill}])
def test_prepare_shows_what_goes(server, connect, provider, params):
    client = connect(provider)
    for cite in (True, False):
        client.chat(ASKED, cite=cite, **params)
    client.chat(ASKED, **params)
    cited, plain, usual = server.chats
    assert cited.json == prepare(ASKED, MODELS[provider], cite=True, **params).json()
    assert cited.body != plain.body == usual.body


def test_a_blank_question_is_still_refused():
    with pytest.raises(InvalidInputError, match="blank"):
        prepare(" ", MODELS["openai"], cite=True)


def test_no_more_than_its_types_is_loaded_unless_asked(server):
    program = """
import sys, filecontent
filecontent.Client("openai/gpt-5", base_url=sys.argv[1], api_key="k").chat("Hi")
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program, server.url], text=True)
    assert "filecontent.client.base" in loaded
    ours = {name for name in loaded.split() if ".citing" in name or ".evidence." in name}
    assert ours <= {"filecontent.evidence.model"}
