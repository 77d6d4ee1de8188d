"""OpenRouter: Chat Completions, with a say in who reads a PDF."""

from __future__ import annotations

from ..fit import Media, content_of
from .base import Call, Json
from .openai_chat import OpenAIChat

_PARSER = "file-parser"


class OpenRouter(OpenAIChat):
    # `require_parameters` would prevent that, but leaves no route at all to some models.
    may_ignore_schema = True

    def body(self, call: Call) -> Json:
        """Unless an engine is named, a PDF that the model cannot read goes to paid OCR."""
        body = super().body(call)
        if any(isinstance(p, Media) and p.kind == "document" for p in content_of(call.turns)):
            plugins = body.get("plugins", ())
            parser: Json = next((p for p in plugins if p.get("id") == _PARSER), {"id": _PARSER})
            pdf = {"engine": "native", **parser.get("pdf", {})}
            body["plugins"] = [*(p for p in plugins if p is not parser), {**parser, "pdf": pdf}]
        return body

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        """For OpenAI's SDK, which has no `plugins`."""
        kwargs = super().sdk_kwargs(model, body)
        if "plugins" in kwargs:
            kwargs.setdefault("extra_body", {})["plugins"] = kwargs.pop("plugins")
        return kwargs
