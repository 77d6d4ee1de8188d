"""What an error response says. The APIs differ little here, so one reader serves all."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from ..errors import AuthenticationError, ProviderError, RateLimitError

# These are compiled when first used, since most processes meet no failure.
_OUT_OF_CREDIT = (
    r"insufficient_quota|credit_balance|spend_limit|billing_hard_limit"
    r"|usage_limit_(exceeded|reached)"
)
# Gemini, xAI and Anthropic say these with status 400.
_BAD_KEY = r"API key (not valid|expired)|Incorrect API key|credit balance is too low"
_RATE_LIMIT = r"(?i)throttling|rate_limit|resource_exhausted|too_many_requests|no_capacity|^429$"
_ABOUT_THE_SCHEMA = (
    r"(?i)schema|grammar|response.format|output.?config|text\.format|structured.output|json.mode"
    r"|json_validate_failed"
)
_ABOUT_A_TOOL = r"\btools[.\[]|for function"
# Anthropic gives a limit that the account's owner set no code of its own.
_SPENDING_LIMIT = r"You have reached your specified [\w ]*usage limits"
_PAST_WHOLE_ALLOWANCE = r"Request too large for .{1,200} per (min|day)"
_PAST_CONTEXT = (
    r"(?i)context_length_exceeded|exceed_context_size_error|prompt_too_long"
    r"|context length|exceeds? the (available )?context (size|window)|exceed context limit"
    r"|(prompt|input) is too long|input tokens exceed(ed:| the configured)"
    r"|exceeds the maximum number of tokens allowed|maximum (prompt|model) length"
    r"|`inputs` tokens \+ `max_new_tokens`|input tokens exceeded\W*$"
    r"|reduce the length of the messages"
)
_MISTRAL_PAST_CONTEXT = "3059"
# In each, the first that matches counts: a total with the reply's share comes after the prompt's.
_PROMPT_COUNTS = (
    r"n_prompt_tokens[\\\"':= ]+#",
    r"# (?:in the messages|in your prompt|of text input, \d+ in the output|`inputs` tokens(?! \+))",
    r"(?:too long:|context limit:|resulted in|contains(?: at least)?|request has) #",
    r"(?:token count \(|request \(|prompt \(length )#",
    r"requested (?:about )?#",
)
_WINDOW_SIZES = (
    r"n_ctx[\\\"':= ]+#",
    r"(?:length is|length of(?: only)?|configured limit of|must be <=|\d >|tokens >) #",
    r"(?:tokens allowed|context size) \(?#",
    r"# maximum context length",
)
_PASSING_CODE = (
    r"overloaded|server_error|api_error|timeout_error"  # OpenAI and Anthropic
    r"|service_unavailable|too_many_requests|no_capacity"  # Azure
    r"|^(UNAVAILABLE|RESOURCE_EXHAUSTED|INTERNAL|DEADLINE_EXCEEDED)$"  # Gemini
    r"|(?i:internalServer|serviceUnavailable|modelStreamError)Exception"  # Bedrock
    r"|^(408|429|5\d\d)$"  # OpenRouter
)


def may_pass(error: ProviderError) -> bool:
    """Whether to try again, going by the code alone: within a stream the status says nothing."""
    if isinstance(error, AuthenticationError):
        return False
    return isinstance(error, RateLimitError) or bool(re.search(_PASSING_CODE, error.code or ""))


def is_past_whole_allowance(said: str) -> bool:
    """Whether one request has more tokens than the account may send in a minute or a day."""
    return bool(re.search(_PAST_WHOLE_ALLOWANCE, said))


def is_past_context(said: str) -> bool:
    return bool(re.search(_PAST_CONTEXT, said))


def is_about_schema(error: ProviderError, said: str) -> bool:
    """Whether the server has rejected the form in which the answer was asked for."""
    said = f"{error.code} {said}"
    is_rejected = type(error) is ProviderError and error.status in (200, 400, 422)
    return (
        is_rejected
        and bool(re.search(_ABOUT_THE_SCHEMA, said))
        and not re.search(_ABOUT_A_TOOL, said)
    )


def counts_in(said: str) -> tuple[int | None, int | None]:
    """The server's count of a prompt that was too long, and its window, as far as it says."""
    return _first_number(_PROMPT_COUNTS, said), _first_number(_WINDOW_SIZES, said)


def _first_number(patterns: tuple[str, ...], said: str) -> int | None:
    for pattern in patterns:
        if found := re.search(pattern.replace("#", r"\b(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})\b"), said):
            return int(found[1].replace(",", ""))
    return None


@dataclass
class Failure:
    status: int
    message: str
    """In the server's words, which may quote the request: clean it before showing it."""
    code: str | None = None
    places: str = ""
    """Where in the request the fault is, as paths such as `messages.0.content.1`.

    For a prompt that is too long, it has what tells so outside the message.
    """
    retry_delay: float | None = None
    """In seconds. It is infinite where no wait makes this request pass."""
    is_out_of_credit: bool = False
    """Also of the day's quota, or of what the account may spend: every request would fail."""
    is_moderated: bool = False
    """Whether the content was refused, which OpenRouter says with the status of a bad key."""

    @property
    def kind(self) -> type[ProviderError]:
        is_denied = self.status in (401, 403) and not self.is_moderated
        if is_denied or self.is_out_of_credit or re.search(_BAD_KEY, self.message):
            return AuthenticationError
        is_limited = self.status == 429 or re.search(_RATE_LIMIT, self.code or "")
        return RateLimitError if is_limited else ProviderError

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
            return cls(status, str(error), retry_delay=_never_if(is_past_context(str(error))))
        details = error.get("details")
        named = details if isinstance(details, dict) else {}
        codes = (named.get("error_code"), *map(error.get, ("code", "status", "type")))
        words = [code for code in codes if isinstance(code, str)]
        message = _message(error.get("message") or error.get("Message") or error.get("detail"))
        if status == 200 and isinstance(error.get("code"), int):
            words.append(str(error["code"]))
        if is_spent_for_today := _names_daily_quota(details):
            message = f"The daily quota is used up. {message}"
        metadata = given if isinstance(given := error.get("metadata"), dict) else {}
        overflow = _overflow(error, words, f"{metadata.get('raw') or ''} {message}")
        upstream = _upstream_error(metadata.get("raw"))
        if passed_on := _message(upstream.get("message")):
            message = f"{message}: {passed_on}"
        param = error.get("param") or upstream.get("param") or ""
        is_final = bool(overflow) or is_past_whole_allowance(message)
        return cls(
            status,
            message,
            code=next(iter(words), None),
            places=overflow or f"{named.get('paths') or ''} {param}",
            retry_delay=_never_if(is_final) or _retry_delay(details),
            is_out_of_credit=402 in (status, error.get("code"))
            or is_spent_for_today
            or bool(
                re.search(_OUT_OF_CREDIT, " ".join(words)) or re.match(_SPENDING_LIMIT, message)
            ),
            is_moderated=bool(metadata.keys() & {"reasons", "flagged_input"}),
        )


def _never_if(is_final: bool) -> float | None:
    return math.inf if is_final else None


def _upstream_error(raw: Any) -> Mapping[str, Any]:
    """The error that OpenRouter got from its provider, and passes on as text or as JSON."""
    if isinstance(raw, str):
        with suppress(orjson.JSONDecodeError):
            raw = orjson.loads(raw)
    raw = raw[0] if isinstance(raw, list) and raw else raw
    error = raw.get("error") or raw if isinstance(raw, dict) else raw
    return error if isinstance(error, dict) else {"message": error}


def _overflow(error: Mapping[str, Any], codes: list[str], message: str) -> str:
    """For a prompt that is too long, one code for all APIs, and the counts if there are any."""
    fields = {name: error[name] for name in ("n_prompt_tokens", "n_ctx") if name in error}
    said = f"{codes} {fields} {message}"
    if not (is_past_context(said) or _MISTRAL_PAST_CONTEXT in codes):
        return ""
    return "context_length_exceeded n_prompt_tokens={} n_ctx={};".format(*counts_in(said))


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


def _objects(listed: Any) -> list[dict[str, Any]]:
    return [item for item in listed if isinstance(item, dict)] if isinstance(listed, list) else []


def _names_daily_quota(details: Any) -> bool:
    """Gemini words a day's quota as it does a minute's: only the id tells them apart."""
    return any(
        "PerDay" in str(violation.get("quotaId"))
        for detail in _objects(details)
        for violation in _objects(detail.get("violations"))
    )


def _retry_delay(details: Any) -> float | None:
    """Gemini puts it in the body."""
    for detail in _objects(details):
        if delay := re.match(r"\d+\.?\d*", str(detail.get("retryDelay"))):
            return float(delay[0])
    return None
