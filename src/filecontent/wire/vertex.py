"""Claude on Vertex AI: Anthropic's Messages API, with the model in the path."""

from __future__ import annotations

from urllib.parse import quote

from .anthropic import Anthropic
from .base import Call, Json

_VERSION = "2026-10-21"
_EARLIER_VERSION = "vertex-2023-10-16"


class VertexClaude(Anthropic):
    def path(self, model: str, stream: bool) -> str:
        return f"/models/{quote(model, safe='@')}:{'streamRawPredict' if stream else 'rawPredict'}"

    def body(self, call: Call) -> Json:
        body = super().body(call)
        del body["model"]
        needs_earlier = "anthropic-version" in super().headers(body)
        body.setdefault("anthropic_version", _EARLIER_VERSION if needs_earlier else _VERSION)
        return body

    def headers(self, body: Json) -> dict[str, str]:
        headers = super().headers(body)
        headers.pop("anthropic-version", None)  # here the body says it
        return headers

    def sdk_kwargs(self, model: str, body: Json) -> Json:
        kwargs: Json = super().sdk_kwargs(model, body) | {"model": model}
        if (version := kwargs.pop("anthropic_version")) != _VERSION:
            kwargs.setdefault("extra_body", {})["anthropic_version"] = version
        return kwargs
