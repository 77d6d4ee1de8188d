"""Checks of request bodies: against each vendor's own SDK types, and against its limits.

The limits are written out here a second time, so that a mistake in a profile shows.
"""

import base64
import json
import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO

import pypdfium2
from PIL import Image
from pydantic import TypeAdapter
from servers import MODELS

from filecontent import ChatMessage, FileContent, prepare

TARGETS = [*MODELS, "compatible"]
_MAX_BODY = {
    "openai": 50e6,
    "openai-chat": 50e6,
    "anthropic": 32e6,
    "gemini": 100e6,
    "bedrock": 20e6,
}
_MAX_IMAGE_BASE64 = {"anthropic": 10e6, "bedrock": 5e6, "mistral": 10e6}
_MAX_SIDE = {"anthropic": 8000, "bedrock": 8000, "mistral": 10_000}
_MAX_IMAGES = {"anthropic": 100, "bedrock": 100, "mistral": 8}
_MAX_PAGES = {"anthropic": 100, "bedrock": 100, "gemini": 1000, "mistral": 1000}


def file(data, name=None, **options):
    return FileContent.from_bytes(data, filename=name, **options)


def asking(*files):
    return [ChatMessage.from_user(content_parts=[*files, "What is in it?"])]


def checked(messages, target, **params):
    """The request for a provider, or for "compatible", once its body has passed every check."""
    provider = "openai-chat" if target == "compatible" else target
    request = prepare(messages, MODELS[provider], **{"profile": target} | params)
    body = request.json()
    _check_types(provider, body, request)
    _check_limits(target, body)
    return request


def _strings(tree, key=None):
    if isinstance(tree, dict):
        for name, value in tree.items():
            yield from _strings(value, "text" if tree.get("media_type") == "text/plain" else name)
    elif isinstance(tree, list):
        for item in tree:
            yield from _strings(item, key)
    elif isinstance(tree, str):
        yield key, tree


def _is_payload(key, text):
    return key in ("data", "bytes", "images", "input_audio") or text.startswith("data:")


def words(request):
    """All the text in a body."""
    return "\n".join(text for key, text in _strings(request.json()) if not _is_payload(key, text))


def payloads(request):
    body = request if isinstance(request, dict) else request.json()
    found = (text for key, text in _strings(body) if _is_payload(key, text))
    return [base64.b64decode(text.rpartition(",")[2], validate=True) for text in found]


def pictures(request):
    is_image = re.compile(rb"\x89PNG|\xff\xd8|GIF8|RIFF....WEBP", re.DOTALL).match
    return [Image.open(BytesIO(data)) for data in payloads(request) if is_image(data)]


@cache
def _adapter(provider):
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming as Messages
    from openai.types.chat.completion_create_params import (
        CompletionCreateParamsNonStreaming as Chat,
    )
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

    kinds = {"openai": ResponseCreateParamsNonStreaming, "openai-chat": Chat, "anthropic": Messages}
    return TypeAdapter(kinds[provider])


def _walked(value):
    """Iterable fields are validated only as they are read."""
    if isinstance(value, dict):
        return {key: _walked(item) for key, item in value.items()}
    return [_walked(item) for item in value] if isinstance(value, list | Iterator) else value


@cache
def _converse_shape():
    from botocore.loaders import Loader
    from botocore.model import ServiceModel

    model = ServiceModel(Loader().load_service_model("bedrock-runtime", "service-2"))
    return model.operation_model("Converse").input_shape


def _check_types(provider, body, request):
    if provider == "gemini":
        from google.genai import types

        for content in body["contents"]:
            types.Content.model_validate_json(json.dumps(content))
            assert all(
                len(p.keys() - {"mediaResolution", "thoughtSignature"}) == 1
                for p in content["parts"]
            )
        types.GenerateContentConfig.model_validate(request.sdk_kwargs().get("config", {}))
    elif provider == "bedrock":
        from botocore.validate import validate_parameters

        validate_parameters(request.sdk_kwargs(), _converse_shape())
        _check_bedrock_rules(body)
    elif provider == "mistral":
        from mistralai.client.models import ChatCompletionRequest

        dumped = ChatCompletionRequest.model_validate(body, extra="forbid").model_dump(
            mode="json", by_alias=True
        )
        for sent, kept in zip(body["messages"], dumped["messages"], strict=True):
            assert sent.keys() <= kept.keys() and sent["content"] == kept["content"]
    elif provider == "ollama":
        from ollama import Message

        for message in body["messages"]:
            images = [{"value": image} for image in message.get("images", ())]
            Message.model_validate(message | {"images": images}, extra="forbid")
    else:
        assert _walked(_adapter(provider).validate_python(body, extra="forbid")) == body


def _check_bedrock_rules(body):
    shapes = _converse_shape().members["messages"].member.members["content"].member.members
    names = []
    for at, message in enumerate(body["messages"]):
        assert message["role"] == ("user", "assistant")[at % 2]
        own = message["content"]
        blocks = own + [b for block in own for b in block.get("toolResult", {}).get("content", ())]
        assert sum("image" in block for block in blocks) <= 20
        assert not any("document" in block for block in own) or any(
            "text" in block for block in own
        )
        for block in blocks:
            for kind in block.keys() & {"image", "document", "audio", "video"}:
                assert block[kind]["format"] in shapes[kind].members["format"].enum
            names += [block["document"]["name"]] if "document" in block else []
    assert len(set(names)) == len(names) <= 5
    assert all(re.fullmatch(r"(?!.*  )[A-Za-z0-9 ()\[\]-]{1,200}", name) for name in names)


def _check_limits(target, body):
    def limit(table):
        return table.get(target, float("inf"))

    assert len(json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode()) <= limit(
        _MAX_BODY
    )
    images = pictures(body)
    assert len(images) <= limit(_MAX_IMAGES)
    for image in images:
        many = target in ("anthropic", "bedrock") and len(images) > 20
        assert max(image.size) <= (2000 if many else limit(_MAX_SIDE))
        assert len(image.fp.getvalue()) * 4 / 3 <= limit(_MAX_IMAGE_BASE64)
        assert getattr(image, "n_frames", 1) == 1
        assert image.getexif().get(0x0112, 1) == 1
        assert target not in ("compatible", "ollama") or image.format in ("PNG", "JPEG")
        if target.startswith("openai"):
            assert -(-image.width // 32) * -(-image.height // 32) <= 30_000
    pdfs = [data for data in payloads(body) if data.startswith(b"%PDF")]
    pages = 0
    for data in pdfs:
        with pypdfium2.PdfDocument(data) as document:
            pages += len(document)
        assert b"/Encrypt" not in data
    assert pages <= limit(_MAX_PAGES)
    assert target not in ("compatible", "ollama") or len(payloads(body)) == len(images)
