"""What an error response says. The APIs differ little here, so one reader serves all."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson

_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit_balance|spend_limit|usage_limit_exceeded")


@dataclass
class Failure:
    status: int
    message: str
    """In the server's words, which may quote the request: clean it before showing it."""
    code: str | None = None
    places: str = ""
    """Where in the request the fault is, as paths such as `messages.0.content.1`."""
    retry_delay: float | None = None
    is_out_of_credit: bool = False

    @classmethod
    def of_response(cls, status: int, headers: Mapping[str, str], body: bytes) -> Failure:
        try:
            data = orjson.loads(body)
        except orjson.JSONDecodeError:  # from a proxy on the way, often a web page
            data = " ".join(re.sub(r"<[^<>]*>", " ", body[:4000].decode(errors="replace")).split())
        failure = cls._of(status, data[0] if isinstance(data, list) and data else data)
        failure.code = headers.get("x-amzn-errortype", "").partition(":")[0] or failure.code
        return failure

    @classmethod
    def within(cls, event: Mapping[str, Any]) -> Failure | None:
        """The failure that a response or an event reports after status 200, if any."""
        if event.get("type") == "response.failed":
            event = event["response"]
        return cls._of(200, event) if event.get("error") or event.get("type") == "error" else None

    @classmethod
    def _of(cls, status: int, data: Any) -> Failure:
        error = data.get("error") or data if isinstance(data, dict) else data
        if not isinstance(error, dict):
            return cls(status, str(error))
        details = error.get("details")
        named = details if isinstance(details, dict) else {}
        codes = (named.get("error_code"), *map(error.get, ("code", "status", "type")))
        words = [code for code in codes if isinstance(code, str)]
        message = _message(error.get("message") or error.get("Message") or error.get("detail"))
        return cls(
            status,
            message,
            code=next(iter(words), None),
            places=f"{named.get('paths') or ''} {error.get('param') or ''}",
            retry_delay=_retry_delay(details),
            is_out_of_credit=status == 402 or bool(_OUT_OF_CREDIT.search(" ".join(words))),
        )


def _message(message: Any) -> str:
    """Mistral's validation errors nest, and repeat the input, which is left out."""
    if isinstance(message, list):
        return "; ".join(map(_message, message[:3]))
    if isinstance(message, dict) and "detail" in message:
        return _message(message["detail"])
    if isinstance(message, dict):
        steps = message["loc"] if isinstance(message.get("loc"), list) else ()
        return f"{'.'.join(map(str, steps))}: {message.get('msg')}"
    return str(message or "")


def _retry_delay(details: Any) -> float | None:
    """Gemini puts it in the body."""
    for detail in details if isinstance(details, list) else ():
        if isinstance(detail, dict) and (
            delay := re.match(r"\d+\.?\d*", str(detail.get("retryDelay")))
        ):
            return float(delay[0])
    return None
