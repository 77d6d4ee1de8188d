"""The file tools in each framework's own agent, whose model is a server with a script."""

import asyncio
import json

import pytest
from bodies import payloads
from make_media import pdf
from servers import Reply, whole_reply

from filecontent import FileContent

REPORT = FileContent.from_bytes(pdf("Revenue rose"), filename="report.pdf")
CALLS = [
    ("search", {"query": "revenue"}),
    ("read", {"file": "other.pdf"}),
    ("read", {"file": "report.pdf", "line": 3}),
    ("look", {"file": "report.pdf", "page": 1}),
]
MODEL = "gpt-6.1-sol"


def langchain(url, is_async):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    from filecontent.integrations.langchain import file_tools

    model = ChatOpenAI(model=MODEL, base_url=url, api_key="key", use_responses_api=True)
    agent, given = create_agent(model, file_tools(REPORT)), {"messages": [("user", "Well?")]}
    state = asyncio.run(agent.ainvoke(given)) if is_async else agent.invoke(given)
    return [message.status == "error" for message in state["messages"] if message.type == "tool"]


def pydantic_ai(url, is_async):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    from filecontent.integrations.pydantic_ai import file_tools

    model = OpenAIResponsesModel(MODEL, provider=OpenAIProvider(base_url=url, api_key="key"))
    agent = Agent(model, tools=file_tools(REPORT))
    run = asyncio.run(agent.run("Well?")) if is_async else agent.run_sync("Well?")
    parts = [part for message in run.all_messages() for part in message.parts]
    return [part.outcome == "failed" for part in parts if part.part_kind == "tool-return"]


def haystack(url, is_async):
    from haystack.components.agents import Agent
    from haystack.components.generators.chat import OpenAIResponsesChatGenerator
    from haystack.dataclasses import ChatMessage
    from haystack.utils import Secret

    from filecontent.integrations.haystack import file_tools

    key = Secret.from_token("key")
    model = OpenAIResponsesChatGenerator(model=MODEL, api_base_url=url, api_key=key)
    agent = Agent(chat_generator=model, tools=file_tools(REPORT))
    given = [ChatMessage.from_user("Well?")]
    state = asyncio.run(agent.run_async(given)) if is_async else agent.run(given)
    return [result.error for message in state["messages"] for result in message.tool_call_results]


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("run", [langchain, pydantic_ai, haystack])
def test_an_agent_gets_passages_errors_and_a_picture(server, run, is_async):
    bodies = []

    def answer(request):
        bodies.append(request.json)
        reply = whole_reply("openai", "Done", None) | {"id": f"r{len(bodies)}", "created_at": 1}
        if len(bodies) == 1:
            reply["output"] = [
                {"type": "function_call", "id": f"f{n}", "call_id": f"c{n}", "name": name}
                | {"arguments": json.dumps(arguments)}
                for n, (name, arguments) in enumerate(CALLS)
            ]
        return Reply(reply)

    server.answer = answer
    assert run(f"{server.url}/v1", is_async) == [False, True, True, False]
    assert [tool["name"] for tool in bodies[0]["tools"]] == "outline search read look sql".split()
    told = json.dumps(bodies[1]["input"])
    assert "Revenue rose" in told and "There is no file" in told and "There is no argument" in told
    (picture,) = payloads(bodies[1])
    assert picture.startswith((b"\x89PNG", b"\xff\xd8"))
