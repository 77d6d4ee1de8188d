import pytest
from bodies import file, payloads
from haystack import Pipeline
from haystack import dataclasses as theirs
from haystack.components.generators.chat import OpenAIChatGenerator
from histories import PDF, PNG, every_part
from make_documents import docx
from make_media import image

from filecontent import Profile
from filecontent.integrations.haystack import FileFitter, from_haystack, to_haystack
from filecontent.integrations.langchain import to_langchain
from filecontent.integrations.pydantic_ai import to_pydantic_ai

MODEL = "openai-chat/gpt-6.1-sol"
FILES = [
    file(docx("Signed in Oslo.", PNG), "contract.docx"),
    file(image(30, 30, "TIFF"), "fax.tif"),
    file(PDF, "vault.pdf"),
]


def assert_delivered(server):
    (sent,) = server.chats
    picture, fax, document = payloads(sent.json)
    assert (picture, fax[:4], document) == (PNG, b"\x89PNG", PDF)
    assert all(
        text.encode() in sent.body for text in ("Signed in Oslo.", *(f.filename for f in FILES))
    )


def test_messages_go_to_haystacks_classes_and_back():
    assert [*map(to_haystack, every_part())] == every_part(theirs)
    assert [*map(from_haystack, every_part(theirs))] == every_part()


@pytest.mark.parametrize("profile", [None, Profile.of("anthropic")])
def test_a_saved_haystack_pipeline_takes_any_file(server, monkeypatch, profile):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    pipeline = Pipeline()
    pipeline.add_component("fit", FileFitter(MODEL, profile))
    pipeline.add_component(
        "model", OpenAIChatGenerator(model="gpt-6.1-sol", api_base_url=server.url)
    )
    pipeline.connect("fit.messages", "model.messages")
    loaded = Pipeline.loads(pipeline.dumps(), allowed_modules=["filecontent.*"])
    assert loaded.get_component("fit").profile == profile
    parts = [theirs.FileContent(**attached.to_dict()) for attached in FILES]
    result = loaded.run({"fit": {"messages": [theirs.ChatMessage.from_user(content_parts=parts)]}})
    assert result["model"]["replies"][0].text == "Hello there"
    assert result["fit"]["report"][0]["sent_as"] == "text and images"
    assert_delivered(server)


def test_the_fitter_keeps_the_rest_of_a_history_sendable():
    history = every_part(theirs)
    fitted = FileFitter(MODEL).run(history)["messages"]
    assert [fitted[at] for at in (0, 2, 4, 6)] == [history[at] for at in (0, 2, 4, 5)]
    assert (
        payloads({"all": [message.to_openai_dict_format() for message in fitted]}) == [PNG, PDF] * 2
    )


def test_langchain(server):
    from langchain_core.messages import HumanMessage
    from langchain_openai import ChatOpenAI

    content = to_langchain([*FILES, "What is in it?"], MODEL)
    model = ChatOpenAI(
        model="gpt-6.1-sol", base_url=server.url, api_key="k", use_responses_api=False
    )
    assert model.invoke([HumanMessage(content)]).content == "Hello there"
    assert [delivery.sent_as for delivery in content.report] == [
        "text and images",
        "images",
        "native",
    ]
    assert_delivered(server)


def test_pydantic_ai(server):
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(
        OpenAIChatModel("gpt-6.1-sol", provider=OpenAIProvider(base_url=server.url, api_key="k"))
    )
    assert agent.run_sync(to_pydantic_ai([*FILES, "What is in it?"], MODEL)).output == "Hello there"
    assert_delivered(server)


def test_langchain_gives_openai_a_format_that_it_knows():
    from langchain_core.messages import convert_to_openai_data_block

    talk = file(b"ID3\3" + bytes(200), "talk.mp3")
    *_, block = to_langchain([talk], "openai-chat/gpt-audio-mini")
    assert convert_to_openai_data_block(block)["input_audio"]["format"] == "mp3"
