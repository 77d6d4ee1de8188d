import asyncio
import json
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from bodies import _check_types, file
from make_documents import docx, dot, pptx, zipped
from make_media import pdf
from servers import MODELS, Reply, failure, provider_of, provider_reply, whole_reply

from filecontent import AsyncClient, ChatMessage, Client, Profile, errors, providers
from filecontent.convert import reading
from filecontent.telemetry import progress
from filecontent.tools import FileTools
from filecontent.tools.file_tools import collection_of

SMALL = Profile(context_tokens=8192)
LINES = [f"Entry{n}x says that the weather was mild and the road was dry." for n in range(3000)]
LOG = file("\n\n".join(LINES).encode(), "log.txt")
SALES = file(b"region,amount\n" + b"north,3\nsouth,4\n" * 5000, "sales.csv")
SUM = "SELECT sum(amount) FROM sales"
TOO_LONG = failure(400, "The input exceeds the context window.", code="context_length_exceeded")


@dataclass
class Total:
    total: int


def calling(*calls):
    """A reply with these (name, arguments) at once, after signed reasoning where there is such."""

    def reply(request):
        provider = provider_of(request.path)
        body = whole_reply(provider, "Let me see.", {"x": 1})
        holder = body
        for key in {
            "openai": ["output"],
            "openai-chat": ["choices", 0, "message", "tool_calls"],
            "anthropic": ["content"],
            "bedrock": ["output", "message", "content"],
            "gemini": ["candidates", 0, "content", "parts"],
            "ollama": ["message", "tool_calls"],
        }[provider]:
            holder = holder[key]
        pattern = json.dumps(holder.pop())
        for number, (name, arguments) in enumerate(calls):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            call = pattern.replace("lookup", name).replace("c1", f"c{len(request.body)}x{number}")
            call = call.replace('{"x": 1}', text).replace(r'"{\"x\": 1}"', json.dumps(text))
            holder.append(json.loads(call))
        if provider == "anthropic":
            holder.insert(0, {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"})
        if provider == "bedrock":
            thought = {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}
            holder.insert(0, {"reasoningContent": thought})
        return Reply(body)

    return reply


def saying(text):
    return lambda request: provider_reply(request, text)


def search(entry):
    return "search", {"query": f"Entry{entry}x"}


def reads(count):
    return [calling(("read", {"file": "log.txt", "at": f"@{n * 9000}"})) for n in range(count)]


def offered(request):
    return [tool["function"]["name"] for tool in request.json.get("tools", ())]


def results(request):
    return [m["content"] for m in request.json["messages"] if m["role"] == "tool"]


@pytest.fixture
def explore(server, connect):
    def run(*script, files=LOG, provider="openai-chat", profile=SMALL, **params):
        server.queue.extend(script)
        return connect(provider, profile=profile, max_retries=0).explore(files, "Which?", **params)

    return run


def test_what_fits_is_one_ordinary_request(explore, server, connect, tmp_path):
    (path := tmp_path / "a.txt").write_text(LINES[0])
    assert "explored" not in explore(files=path).meta
    connect("openai-chat", profile=SMALL).chat([path, "Which?"])
    ours, ordinary = server.chats
    assert ours.body == ordinary.body


def test_a_server_that_refuses_the_whole_gets_the_tools(explore, server):
    reply = explore(TOO_LONG, files=file(b"Some words.", "a.txt"))
    assert reply.meta["explored"]["steps"] == 1 and offered(server.chats[1])


def test_parallel_calls_and_a_schema_on_every_wire(explore, server, provider):
    profile = Profile.of(provider).replace(context_tokens=8192)
    script = calling(search(7), search(2900)), saying("Two."), saying('{"total": 2}')
    reply = explore(*script, provider=provider, profile=profile, schema=Total, system="Be exact.")
    assert json.loads(reply.text) == {"total": 2}
    assert reply.meta["usage"]["total_tokens"] == 3 * 18
    first, second, last = server.chats
    assert LINES[2900].encode() not in first.body
    for request in second, last:
        assert all(text.encode() in request.body for text in (LINES[7], LINES[2900], "Be exact."))
    assert (b"c2ln" in second.body) == (provider in ("anthropic", "bedrock", "gemini"))
    assert not last.json.keys() & {"tools", "toolConfig"} and b"Two." in last.body
    name = MODELS[provider].partition("/")[2]
    wire = providers.provider_of(MODELS[provider])[0].wire
    for request in server.chats:
        spelled = SimpleNamespace(sdk_kwargs=lambda r=request: wire.sdk_kwargs(name, r.json))
        _check_types(provider, request.json, spelled)
    assert ChatMessage.from_dict(json.loads(json.dumps(reply.to_dict()))) == reply


def test_an_answer_in_the_schema_needs_no_further_request(explore, server):
    reply = explore(calling(search(7)), saying('```json\n{"total": 2}\n```'), schema=Total)
    assert reply.text == '{"total": 2}' and len(server.chats) == 2
    assert not any("response_format" in request.json for request in server.chats)


def test_a_sum_is_exact_and_a_follow_up_knows_its_query(explore, server):
    pytest.importorskip("duckdb")
    tools = FileTools(SALES)
    reply = explore(calling(("sql", {"query": SUM})), files=tools)
    assert b"amount" in server.chats[0].body and "35000" in results(server.chats[1])[0]
    assert reply.meta["explored"]["queries"] == [SUM]
    explore(files=tools, history=[ChatMessage.from_user("In all?"), reply])
    _, opening, said, asked = server.chats[2].json["messages"]
    assert "In all?" in str(opening) and said["content"] == reply.text and SUM in str(asked)


def test_only_tools_that_can_be_used_are_offered_or_run(explore, server):
    explore(calling(("look", {"file": "log.txt", "page": 1})))
    assert offered(server.chats[0]) == ["outline", "search", "read"]
    assert 'no tool "look"' in results(server.chats[1])[0]


def test_the_reply_says_which_pages_and_files_were_not_read(explore, server):
    pages = ["\n".join(LINES[n * 30 : n * 30 + 30]) for n in range(20)]
    files = [file(pdf(*pages), "a.pdf"), LOG, file(b"%PDF-1.4 cut", "bad.pdf")]
    profile = Profile(context_tokens=16000, types={"image/png", "image/jpeg"})
    page = {"file": "a.pdf", "at": "page 2"}
    calls = calling(("read", page), ("look", {"file": "a.pdf", "page": 5}))
    explored = explore(calls, files=files, profile=profile).meta["explored"]
    assert b"image_url" in server.chats[1].body
    assert explored["places"] == [{"file": "a.pdf", "page": 2}, {"file": "a.pdf", "page": 5}]
    gaps, others, bad = explored["not_read"]
    assert gaps == '"a.pdf": pages 1, 3, 4, 6-20 were not read.'
    assert '1 of the 3 files: "log.txt"' in others and "bad.pdf" in bad


def test_old_results_give_way_to_a_note(explore, server):
    reply = explore(*reads(12))
    shown = results(server.chats[-1])
    assert "was removed" in shown[0] and "Entry" in shown[-1] and len(shown) == 12
    assert "stopped" not in reply.meta["explored"]


def test_a_refusal_for_length_removes_a_result(explore, server):
    assert explore(*reads(3), TOO_LONG).text == "Hello there"
    assert "was removed" in results(server.chats[-1])[0]


@pytest.mark.parametrize(
    ("script", "limits", "stopped", "steps"),
    [
        (reads(2), {"max_steps": 2}, "max_steps", 2),
        (reads(1), {"max_total_tokens": 4500}, "max_total_tokens", 1),
        ([calling(search(7))] * 2, {}, "no_progress", 2),
        ([*[calling(search(7)), calling(search(8))] * 2, calling(search(7))], {}, "no_progress", 5),
        ([saying(" ")] * 3, {}, "no_progress", 3),
    ],
)
def test_at_a_limit_the_model_answers_from_what_it_has(
    explore, server, script, limits, stopped, steps
):
    reply = explore(*script, **limits)
    explored = reply.meta["explored"]
    assert (reply.text, explored["stopped"], explored["steps"]) == ("Hello there", stopped, steps)
    assert "was stopped" in explored["not_read"][0]
    assert len(server.chats) == steps + 1 and not offered(server.chats[-1])


def test_bad_calls_get_another_try(explore, server):
    script = calling(("search", '{"query": ')), calling(("search", {"q": 1}), search(7), search(7))
    assert explore(*script).meta["usage"]["total_tokens"] == 3 * 18
    assert "not valid" in server.chats[1].json["messages"][-1]["content"]
    wrong, found, repeated = results(server.chats[2])
    assert "no argument" in wrong and LINES[7] in found and "this call before" in repeated


def test_many_files_are_not_loaded_to_learn_that_they_do_not_fit(explore, tmp_path):
    for number in range(150):
        (tmp_path / f"{number}.txt").write_text("Hello")
    tools = FileTools(tmp_path)
    assert "150 of the 150 files" in explore(files=tools).meta["explored"]["not_read"][0]
    assert not any(one.is_read for one in collection_of(tools).files)


def test_no_file_is_converted_twice(explore, tmp_path, monkeypatch):
    letters = [docx(" ".join(LINES[number * 150 :][:150])) for number in range(7)]
    (tmp_path / "0.zip").write_bytes(zipped({"inner.docx": letters.pop()}))
    for number, letter in enumerate(letters, 1):
        (tmp_path / f"{number}.docx").write_bytes(letter)
    names, convert = [], reading._convert
    monkeypatch.setattr(reading, "_convert", lambda b, *a: names.append(b.name) or convert(b, *a))
    tools = FileTools(tmp_path)
    for _ in range(2):
        explore(calling(search(7)), saying("There."), files=tools)
    assert len(names) == len(set(names)) == 8


def test_strict_refuses_what_no_tool_could_give(explore, server):
    illustrated = file(docx(" ".join(LINES[:900]), dot()), "a.docx")
    with pytest.raises(errors.LostContentError, match=r"a\.docx"):
        explore(calling(search(7)), files=illustrated, strict=True, ocr=False)
    assert len(server.chats) == 1
    accepting = {"strict": True, "ocr": False, "accept_lost": ["pictures"]}
    reply = explore(calling(search(7)), files=illustrated, **accepting)
    assert "lacks" in reply.meta["explored"]["not_read"][1]
    with pytest.raises(errors.LostContentError, match=r"bad\.pdf"):
        explore(files=[LOG, file(b"%PDF-1.4 cut", "bad.pdf")], strict=True)


def test_a_lone_file_that_cannot_be_read_raises_its_error(explore, server):
    with pytest.raises(errors.DamagedFileError):
        explore(files=file(b"%PDF-1.4 cut", "bad.pdf"))
    assert not server.chats


def test_a_model_without_tools_or_without_an_answer_is_an_error(explore):
    with pytest.raises(errors.ProviderError, match=r"needs a model that calls tools.*ask_in_parts"):
        explore(failure(400, "gemma3 does not support tools"))
    with pytest.raises(errors.UnusableAnswerError, match="blank"):
        explore(*[saying("")] * 4)


def test_the_embedded_model_names_the_other_way():
    with pytest.raises(errors.DoesNotFitError, match=r"cannot call tools.*ask_in_parts"):
        Client("local/any", profile=SMALL).explore(LOG, "Which?")


def test_async_with_progress(server, connect):
    async def run():
        progress.watcher.set(lambda *step: steps.append(step))
        async with connect("openai-chat", AsyncClient, profile=SMALL) as client:
            return await client.explore(LOG, "Which?", max_steps=5)

    steps = []
    server.queue.append(calling(search(7)))
    assert asyncio.run(run()).meta["explored"]["places"]
    assert [s for s in steps if s[0] == "Exploring"] == [("Exploring", 0, 5), ("Exploring", 1, 5)]


def test_the_ways_out_and_their_price_are_told_before_anything_is_sent(server, connect):
    client = connect("openai-chat", profile=SMALL)
    with pytest.raises(errors.ContextLengthError, match=r"--explore.*--in-parts.*select_pages"):
        client.chat([LOG, "Which?"])
    with pytest.raises(errors.LimitError) as caught:
        client.ask_in_parts(LOG, "Which?", max_requests=3)
    assert not server.chats and caught.value.allowed == 3 and caught.value.tokens > 30_000
    client.ask_in_parts(LOG, "Which?", max_requests=caught.value.needed)
    assert len(server.chats) == caught.value.needed


TYPED = '{"name": "search", "arguments": {"query": "road"}}'


@pytest.mark.parametrize(
    "form", ["{}", "```json\n{}\n```", "<tool_call>{}</tool_call>", "[{}]", "Once more:\n{}}}"]
)
def test_a_call_written_as_text_is_run(explore, server, form):
    reply = explore(saying(form.format(TYPED)), saying('{"name": "search"}'))
    assert reply.text == '{"name": "search"}' and reply.meta["explored"]["places"]
    *_, call, result = server.chats[1].json["messages"]
    assert result["tool_call_id"] == call["tool_calls"][0]["id"] and "road" in result["content"]


def test_a_call_written_as_text_is_no_answer(explore):
    with pytest.raises(errors.UnusableAnswerError, match="in place of an answer"):
        explore(*[saying(TYPED)] * 3)


def test_an_apology_with_the_same_call_is_no_answer(explore):
    script = saying(TYPED), saying(f"Sorry. Here is the query:\n{TYPED}"), saying("It was dry.")
    assert explore(*script).text == "It was dry."


def test_an_answer_may_show_a_call(explore):
    answer = f"Send {TYPED} to search."
    assert explore(saying(TYPED), saying(answer)).text == answer


def test_a_slide_that_was_cut_is_read_only_in_part(explore):
    deck = file(pptx("Short", " ".join(LINES[:900])), "a.pptx")
    calls = calling(*(("read", {"file": "a.pptx", "at": f"slide {n}"}) for n in (1, 2)))
    gaps = explore(calls, files=deck).meta["explored"]["not_read"]
    assert gaps == ['"a.pptx": slide 2 was read only in part.']
