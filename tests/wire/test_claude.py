import json

import pytest
from PIL import Image
from servers import MODELS

from filecontent import ChatMessage, FileContent, Profile, prepare
from filecontent.errors import InvalidInputError
from filecontent.wire.schemas import for_claude

HI = [ChatMessage.from_user("Hi")]
both = pytest.mark.parametrize("api", ["anthropic", "bedrock"])


@both
def test_schemas_and_strict_tools_are_accepted(api, server, connect):
    schema = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}}
    tool = {"name": "count", "parameters": schema, "strict": True}
    connect(api).chat(HI, tools=[tool])
    assert b'"strict":true' in server.chats[0].body
    assert '"minimum\\":' not in json.dumps(prepare(HI, MODELS["bedrock"], schema=schema).json())


@both
@pytest.mark.parametrize(
    ("most", "params", "sent"), [(64_000, {}, 21_333), (4096, {}, 4096), (99, {"max_tokens": 5}, 5)]
)
def test_the_output_limit(api, most, params, sent):
    body = prepare(HI, MODELS[api], profile=Profile(max_output_tokens=most), **params).json()
    assert (body.get("max_tokens") or body["inferenceConfig"]["maxTokens"]) == sent


@both
def test_sampling_that_the_model_rejects_is_not_sent(api):
    with pytest.raises(InvalidInputError, match="does not take temperature"):
        prepare(HI, MODELS[api], profile=Profile(takes_sampling=False), temperature=0)


def test_nova_hears_the_user_first():
    history = [ChatMessage.from_assistant("Welcome"), *HI]
    body = prepare(history, "bedrock/nova", profile=Profile(needs_user_first=True)).json()
    assert [message["role"] for message in body["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(("limit", "documents"), [(3, 1), (2, 0)])
def test_pages_and_images_share_a_limit(limit, documents, tmp_path):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(tmp_path / "a.pdf"))
    for _ in range(2):
        canvas.drawString(72, 700, "A page with a whole sentence of ordinary text on it.")
        canvas.showPage()
    canvas.save()
    Image.new("RGB", (40, 40), "red").save(tmp_path / "b.png")
    files = [FileContent.from_file_path(tmp_path / name) for name in ("a.pdf", "b.png")]
    profile = Profile.of("anthropic").replace(
        max_images=limit, max_pages=limit, pages_count_as_images=True
    )
    message = ChatMessage.from_user(content_parts=files)
    body = prepare([message], MODELS["anthropic"], profile=profile).json()
    kinds = [block["type"] for block in body["messages"][0]["content"]]
    assert (kinds.count("document"), kinds.count("image")) == (documents, 1)


def test_a_field_of_any_type_is_given_types():
    field = for_claude({"properties": {"note": {"title": "Note"}}})["properties"]["note"]
    assert {"type": "string"} in field["anyOf"]
