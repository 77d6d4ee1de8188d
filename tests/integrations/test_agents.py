"""Both frameworks' agents, with their real clients, over several turns."""

import asyncio
import base64
import json
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Annotated

import pydantic_ai
import pytest
from agent_server import calling
from bodies import file, payloads
from histories import PDF, PNG
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from make_documents import docx, zipped
from make_media import image, pdf
from mcp.types import CallToolResult
from pydantic_ai.capabilities import ModelFallback
from pydantic_ai.messages import ModelMessagesTypeAdapter
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from servers import failure, provider_reply

from filecontent import FileContent, ImageContent, Profile, TextContent
from filecontent.errors import DamagedFileError, DoesNotFitError, LostContentError
from filecontent.integrations import history, langchain, langchain_middleware
from filecontent.integrations import pydantic_ai as ours
from filecontent.integrations.history import Target
from filecontent.workers import jobs

MODELS = {
    "openai-chat": "openai-chat/gpt-5",
    "openai": "openai/gpt-6.1-sol",
    "anthropic": "anthropic/claude-haiku-4-5",
}
CONTRACT = docx("Signed in Oslo.", PNG)
FAX = image(30, 30, "TIFF")


def encoded(data):
    return base64.b64encode(data).decode()


class PydanticAgent:
    """Its history goes through JSON between turns."""

    module = ours
    content = staticmethod(ours.to_pydantic_ai)

    def __init__(self, url, api, tools, fitter):
        name = MODELS[api].partition("/")[2]
        if api == "anthropic":
            model = AnthropicModel(name, provider=AnthropicProvider(base_url=url, api_key="k"))
        else:
            kind = OpenAIResponsesModel if api == "openai" else OpenAIChatModel
            model = kind(name, provider=OpenAIProvider(base_url=url, api_key="k"))
        settings = {"max_tokens": 1000, "timeout": 30}
        self.agent = pydantic_ai.Agent(
            model, tools=tools, capabilities=[fitter], model_settings=settings
        )
        self.model, self.saved = model, b"[]"

    def ask(self, content):
        earlier = ModelMessagesTypeAdapter.validate_json(self.saved)
        result = self.agent.run_sync(content, message_history=earlier)
        self.saved = result.all_messages_json()
        return result.output

    def keeps(self, data):
        return base64.urlsafe_b64encode(data) in self.saved

    @staticmethod
    def binary(data, mime_type):
        return pydantic_ai.BinaryContent(data, media_type=mime_type)

    link = pydantic_ai.ImageUrl


class LangChainAgent:
    """Its history goes through a checkpointer."""

    module = langchain
    content = staticmethod(langchain.to_langchain)
    config = RunnableConfig(configurable={"thread_id": "1"})

    def __init__(self, url, api, tools, fitter):
        settings = {"model": MODELS[api].partition("/")[2], "base_url": url, "api_key": "k"}
        if api == "anthropic":
            model = ChatAnthropic(**settings, max_tokens=1000)
        else:
            model = ChatOpenAI(**settings, use_responses_api=api == "openai")
        tools = [t if isinstance(t, BaseTool) else tool(t, description="Gives.") for t in tools]
        self.model = model
        self.agent = create_agent(model, tools, middleware=[fitter], checkpointer=InMemorySaver())

    def ask(self, content):
        return self.run({"messages": [HumanMessage(content)]})["messages"][-1].text

    def run(self, state):
        return self.agent.invoke(state, self.config)

    @property
    def messages(self):
        return self.agent.get_state(self.config).values["messages"]

    def keeps(self, data):
        return encoded(data) in str(self.messages)

    @staticmethod
    def binary(data, mime_type):
        return {
            "type": "image_url",
            "image_url": {"url": f"data:{mime_type};base64,{encoded(data)}"},
        }

    @staticmethod
    def link(url):
        return {"type": "image", "url": url}


class AsyncLangChainAgent(LangChainAgent):
    def run(self, state):
        return self.runner.run(self.agent.ainvoke(state, self.config))


@pytest.fixture
def make(server):
    def make(kind, api, *tools, **settings):
        server.answer = calling()
        fitter = kind.module.FileFitter(**{"profile": MODELS[api]} | settings)
        agent = kind(server.url, api, tools, fitter)
        agent.runner = runner
        return agent

    with asyncio.Runner() as runner:
        yield make


each_kind = pytest.mark.parametrize("kind", [PydanticAgent, LangChainAgent, AsyncLangChainAgent])
each_api = pytest.mark.parametrize("api", MODELS)


@dataclass
class Found:
    note: str
    scan: ImageContent


@each_kind
@each_api
def test_files_from_users_and_parallel_tools_arrive_in_every_turn(kind, api, make, server):
    def alone():
        return file(FAX, "fax.tif")

    def listed():
        return ["Two more", file(PDF, "vault.pdf"), file(b"a;b\n7;Tromso\n", "towns.csv")]

    def nested():
        return {"hits": [Found("From Bergen", ImageContent(encoded(image(9, 9, "BMP"))))]}

    def plain():
        return {"count": 41}

    reports = []
    agent = make(kind, api, alone, listed, nested, plain, on_report=reports.append)
    server.queue.append(calling("alone", "listed", "nested", "plain"))
    packed = zipped({"contract.docx": CONTRACT})
    assert agent.ask(kind.content([file(packed, "all.zip"), "Who signed?"])) == "Done"
    assert agent.ask([kind.binary(image(8, 8, "TIFF"), "image/tiff"), "And this?"]) == "Done"

    sent = [[data[:4] for data in payloads(chat.json)] for chat in server.chats]
    png, pdf = b"\x89PNG", b"%PDF"
    assert sent == [[png], [png, png, pdf, png], [png, png, pdf, png, png]]
    for chat in server.chats[1:]:
        for text in ("Signed in Oslo.", "fax.tif", "Two more", "Tromso", "From Bergen", "41"):
            assert text.encode() in chat.body
        for leak in ("Content(", "base64_", encoded(FAX)[:24], encoded(packed)[:24]):
            assert leak.encode() not in chat.body
    assert all(map(agent.keeps, (packed, FAX, PDF)))
    assert [len(report) for report in reports] == [1, 5, 6]
    assert [d.name for d in reports[-1][:4]] == ["all.zip", "fax.tif", "vault.pdf", "towns.csv"]
    assert [d.message for d in reports[-1][:2]] == [0, 2]


@each_kind
def test_limits_count_across_turns(kind, make, server):
    agent = make(kind, "anthropic", profile=Profile.of("anthropic").replace(max_pages=1))
    agent.ask(kind.content([file(PDF, "first.pdf")]))
    agent.ask(kind.content([file(PDF + b"\n", "second.pdf")]))
    assert [len(payloads(chat.json)) for chat in server.chats] == [1, 1]
    assert b"second.pdf" in server.chats[1].body


@each_kind
def test_a_history_that_cannot_fit_is_not_sent(kind, make, server):
    agent = make(kind, "anthropic", profile=Profile.of("anthropic").replace(max_images=1))
    agent.ask(kind.content([file(PNG, "a.png")]))
    with pytest.raises(DoesNotFitError):
        agent.ask(kind.content([file(FAX, "b.tif")]))
    assert len(server.chats) == 1


@each_kind
def test_a_file_is_converted_once_and_off_the_loop(kind, make, monkeypatch):
    ran, run = [], jobs.run

    def counted(*args, **kwargs):
        ran.append(threading.current_thread())
        return run(*args, **kwargs)

    for name, module in list(sys.modules.items()):
        if name.startswith("filecontent.") and vars(module).get("run") is run:
            monkeypatch.setattr(module, "run", counted)
    agent = make(kind, "openai-chat")
    agent.ask(kind.content([file(CONTRACT, "contract.docx")]))
    first = len(ran)
    agent.ask("Again?")
    assert len(ran) == first > 0
    assert kind is LangChainAgent or threading.main_thread() not in ran


BAD_FILES = {
    "damaged": b"%PDF-1.4 not really",
    "locked": pdf("Secret", password="pw"),
    "oversized": b"Very long. " * 20_000,
}


@each_kind
@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_tools_bad_file_is_its_error_in_every_turn(kind, fault, make, server):
    def bad():
        return file(BAD_FILES[fault], "bad.txt" if fault == "oversized" else "bad.pdf")

    def mixed():
        return [bad(), file(PNG, "good.png")]

    reports, small = [], Profile.of("anthropic").replace(max_request_bytes=100_000)
    agent = make(kind, "anthropic", bad, mixed, profile=small, on_report=reports.append)
    server.queue.append(calling("bad", "mixed"))
    assert agent.ask("Open them.") == agent.ask("And now?") == "Done"
    for chat, report in zip(server.chats[1:], reports, strict=True):
        failed, partial = chat.json["messages"][2]["content"][:2]
        assert failed["is_error"] and not partial.get("is_error")
        assert "is not included" in str(failed) and "is not included" in str(partial)
        assert payloads(chat.json) == [PNG]
        assert [file.sent_as for file in report] == ["error", "error", "native"]
        assert report[0].name.startswith("bad.") and report[0].lost


@each_kind
def test_a_tools_file_gets_only_the_room_that_is_left(kind, make, server):
    def fax():
        return file(FAX, "fax.tif")

    reports, one = [], Profile.of("anthropic").replace(max_images=1)
    agent = make(kind, "anthropic", fax, profile=one, on_report=reports.append)
    server.queue.append(calling("fax"))
    assert agent.ask(kind.content([file(PNG, "a.png")])) == "Done"
    assert [file.sent_as for file in reports[-1]] == ["native", "error"]


@each_kind
def test_a_users_bad_file_is_still_raised_and_with_strict_a_tools(kind, make, server):
    def bad():
        return file(BAD_FILES["damaged"], "bad.pdf")

    agent, strict = make(kind, "openai", bad), make(kind, "openai", bad, strict=True)
    server.queue.append(calling("bad"))
    agent.ask("Open it.")
    with pytest.raises(DamagedFileError, match="mine"):
        agent.ask(kind.content([file(BAD_FILES["damaged"], "mine.pdf")]))
    server.queue.append(calling("bad"))
    with pytest.raises(DamagedFileError, match="bad"):
        strict.ask("Open it.")


@each_kind
def test_links_are_left_to_the_framework(kind, make, server):
    url = f"{server.url}/photo.png"
    make(kind, "openai-chat").ask([kind.link(url), *kind.content([file(FAX, "fax.tif")])])
    (sent,) = server.requests
    assert sent.json["messages"][0]["content"][0]["image_url"]["url"] == url


@each_kind
def test_strict_refuses_before_sending(kind, make, server):
    blind = Profile.of("openai-chat").replace(types=())
    with pytest.raises(LostContentError):
        make(kind, "openai-chat", profile=blind, strict=True).ask(
            kind.content([file(CONTRACT, "contract.docx")])
        )
    assert not server.chats


@pytest.mark.parametrize("kind", [PydanticAgent, LangChainAgent])
@each_api
@pytest.mark.parametrize("is_own", [True, False])
def test_the_model_is_the_frameworks(kind, api, is_own, server):
    agent = kind(None if is_own else server.url, api, [], kind.module.FileFitter())
    target = (ours if kind is PydanticAgent else langchain_middleware)._target(agent.model)
    assert target == Target(MODELS[api], None if is_own else "compatible")


@each_kind
@each_api
def test_an_imitation_is_sent_no_pdf(kind, api, make, server):
    make(kind, api, profile=None).ask(kind.content([file(PDF, "vault.pdf")]))
    assert b"vault.pdf" in server.chats[0].body and PDF not in payloads(server.chats[0].json)


def test_pydantic_ai_takes_our_files_in_a_prompt_and_a_tool_return(make, server):
    def rich():
        return pydantic_ai.ToolReturn(file(FAX, "fax.tif"), content=[file(PDF, "vault.pdf")])

    agent = make(PydanticAgent, "openai-chat", rich)
    server.queue.append(calling("rich"))
    agent.ask([file(CONTRACT, "contract.docx"), "Who signed?"])
    assert len(payloads(server.chats[-1].json)) == 3
    assert agent.keeps(CONTRACT)


@pytest.mark.parametrize("kind", [LangChainAgent, AsyncLangChainAgent])
def test_every_sort_of_langchain_tool_keeps_its_ways(kind, make, server):
    class Scanner(BaseTool):
        name: str = "scanner"
        description: str = "Scans."

        def _run(self, config: RunnableConfig) -> FileContent:
            return file(FAX, config["configurable"]["thread_id"] + ".tif")

    @tool(response_format="content_and_artifact")
    def both(call: Annotated[str, InjectedToolCallId]):
        """Gives an artifact."""
        return file(PDF, "vault.pdf"), call

    def blocks():
        return langchain.to_langchain([file(FAX, "fax.tif")], MODELS["openai-chat"])

    agent = make(kind, "openai-chat", Scanner(), both, blocks)
    server.queue.append(calling("scanner", "both", "blocks"))
    agent.ask("Go")
    assert len(payloads(server.chats[-1].json)) == 3
    assert b"1.tif" in server.chats[-1].body
    assert agent.messages[3].artifact == agent.messages[3].tool_call_id


@pytest.mark.parametrize("kind", [LangChainAgent, AsyncLangChainAgent])
def test_a_langchain_tools_function_is_still_given_the_config(kind, make, server):
    def scan(config: RunnableConfig):
        return file(FAX, config["configurable"]["thread_id"] + ".tif")

    server.queue.append(calling("scan"))
    make(kind, "openai-chat", scan, on_report=(reports := []).append).ask("Go")
    assert [delivery.name for delivery in reports[-1]] == ["1.tif"]


def test_a_langchain_tools_own_records_stay_whole(make, server):
    def owned():
        return {"type": "file", "data": "aGk=", "mime_type": "text/plain", "owner": "Ingrid"}

    def summary():
        return {"type": "document", "format": "pdf", "data": "A good quarter"}

    def circular():
        root = {"name": "Tromso"}
        root["children"] = [{"parent": root}]
        return root

    server.queue.append(calling("owned", "summary", "circular"))
    make(LangChainAgent, "openai-chat", owned, summary, circular).ask("Go")
    for text in (b"Ingrid", b"A good quarter", b"Tromso"):
        assert text in server.chats[-1].body


@each_api
@pytest.mark.parametrize(
    "record",
    [
        {"type": "file", "data": "aGk=", "mime_type": "text/plain", "owner": "Ingrid"},
        {"type": "text", "text": "A good quarter", "title": "Ingrid"},
    ],
)
def test_a_listed_record_that_resembles_a_block_keeps_its_keys(record, api, make, server):
    def search():
        return [record]

    server.queue.append(calling("search"))
    make(LangChainAgent, api, search).ask("Go")
    as_text = json.dumps(json.dumps([record], separators=(",", ":")))
    assert as_text in json.dumps(server.chats[-1].json)


@each_kind
def test_a_circular_result_may_hold_a_file(kind, make, server):
    def tree():
        root = {"name": "Tromso", "scan": file(FAX, "fax.tif")}
        twice = {"parent": root, "name": "Bodo"}
        root["children"] = [twice, twice]
        return root

    server.queue.append(calling("tree"))
    assert make(kind, "anthropic", tree).ask("Go") == "Done"
    sent = server.chats[-1]
    assert len(payloads(sent.json)) == 1 and b"Tromso" in sent.body
    assert sent.body.count(b"Bodo") == sent.body.count(b"[Circular reference]") == 2


def test_an_async_langchain_tool(make, server):
    async def fetch():
        return {"file": file(FAX, "fax.tif")}

    server.queue.append(calling("fetch"))
    make(AsyncLangChainAgent, "anthropic", fetch).ask("Go")
    assert len(payloads(server.chats[-1].json)) == 1


def test_only_files_that_are_out_of_use_are_forgotten(monkeypatch):
    monkeypatch.setattr(history, "_REMEMBERED_BYTES", 3)
    a, b, c = (history.Held(data, None, None, {}, None) for data in (b"aa", b"bb", b"cc"))
    known = history.Payloads()
    first = known.of([a, b])
    assert known.of([b, c])[0] is first[1]
    assert known.of([a])[0] is not first[0]


def test_to_langchain_needs_no_langchain():
    program = (
        "import sys; sys.modules['langchain'] = None\n"
        "from filecontent.integrations.langchain import to_langchain; to_langchain(['Hello'])\n"
        "from filecontent.integrations.langchain import FileFitter"
    )
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "line 3" in said and "MissingExtraError" in said


def test_a_fallback_model_gets_its_own_fit(make, server):
    first, second = (make(PydanticAgent, api).model for api in ("openai", "anthropic"))
    agent = pydantic_ai.Agent(
        first,
        capabilities=[ModelFallback(second), ours.FileFitter(on_report=(reports := []).append)],
        model_settings={"max_tokens": 1000, "timeout": 30},
    )
    server.queue.append(failure(400))
    assert agent.run_sync(ours.to_pydantic_ai([file(FAX, "fax.tif")])).output == "Done"
    assert len(reports) == len(server.chats) == 2


def test_a_streamed_run_is_fitted(make, server):
    agent = make(PydanticAgent, "openai-chat").agent
    server.answer = lambda request: provider_reply(request, "Hello there")

    async def run():
        async with agent.run_stream([file(FAX, "fax.tif")]) as reply:
            return await reply.get_output()

    assert asyncio.run(run()) == "Hello there"
    assert payloads(server.chats[0].json)[0].startswith(b"\x89PNG")


@each_kind
@each_api
def test_a_tools_binary_parts_and_blank_text(kind, api, make, server):
    def look():
        return ["", kind.binary(FAX, "image/tiff"), TextContent("A fax")]

    def records():
        return [{"type": "file", "url": "a.txt", "owner": "Ingrid"}, file(PDF, "vault.pdf")]

    server.queue.append(calling("look", "records"))
    assert make(kind, api, look, records).ask("Go") == "Done"
    sent = server.chats[-1]
    assert len(payloads(sent.json)) == 2 and b"A fax" in sent.body and b"Ingrid" in sent.body
    assert b'"text":""' not in sent.body


@each_kind
def test_a_tool_may_hand_on_an_mcp_result(kind, make, server):
    def relay():
        block = {"type": "image", "data": encoded(FAX), "mimeType": "image/tiff"}
        return CallToolResult.model_validate({"content": [block], "isError": True})

    server.queue.append(calling("relay"))
    make(kind, "openai-chat", relay).ask("Go")
    sent = server.chats[-1]
    assert len(payloads(sent.json)) == 1 and encoded(FAX)[:24].encode() not in sent.body
    assert b"error" in sent.body


@pytest.mark.parametrize("api", ["openai", "anthropic"])
@pytest.mark.parametrize(
    "block",
    [
        {"type": "file", "source_type": "base64", "data": encoded(CONTRACT), "mime_type": "a/b"},
        {"type": "file", "file": {"file_data": f"data:a/b;base64,{encoded(CONTRACT)}"}},
        {
            "type": "document",
            "source": {"type": "base64", "media_type": "a/b", "data": encoded(CONTRACT)},
        },
    ],
    ids=["older", "openai", "anthropic"],
)
def test_langchain_blocks_in_other_spellings(block, api, make, server):
    make(LangChainAgent, api).ask([block])
    assert b"Signed in Oslo." in server.chats[0].body
