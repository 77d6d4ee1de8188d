"""`prepare`: fit a conversation to a model, then spell it for the model's API."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from logging import DEBUG, INFO
from typing import Any, get_args

from .convert.cache import caching
from .data.media_types import names
from .data.tokens import Tokens
from .document.losses import Loss, LossKind, sentences
from .errors import (
    ContextLengthError,
    InvalidInputError,
    InvalidTypeError,
    LostContentError,
    byte_size,
    listed,
    shown,
)
from .fit import (
    Media,
    Profile,
    Report,
    Terms,
    Turn,
    checked_messages,
    content_of,
    fit,
    profile_of,
    report_of,
)
from .fit.conversation import Messages
from .fit.overflow import Overflow
from .fit.room import planned
from .fit.tokens import of_prompt
from .fit.turns import text_length
from .keywords import refuse_near_misses
from .messages.chat_message import ChatMessage
from .models.estimate import Estimate
from .providers import provider_of
from .telemetry.log import log
from .telemetry.spans import Span
from .tracing import attributes
from .wire import Call, Json, JsonBody, Wire, materialised, merge
from .wire.base import present

_SAMPLING = {"temperature": 1, "top_p": 1, "top_k": None}
"""With each, the default, which every model takes."""
_NOT_FOR_THE_BODY = (
    "timeout",
    "extra_headers",
    "strict",
    "accept_lost",
    "ocr",
    "cache",
    "cite",
    "check_spelling",
)


def prepare(
    messages: Messages,
    model: str,
    *,
    profile: Profile | str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    top_p: float | None = None,
    stop: str | Sequence[str] | None = None,
    tools: Sequence[Any] | None = None,
    schema: Mapping[str, Any] | type[Any] | None = None,
    timeout: float | None = None,
    extra_headers: Mapping[str, str] | None = None,
    strict: bool | None = None,
    accept_lost: Iterable[LossKind] = (),
    ocr: bool = True,
    cite: bool = False,
    cache: str | os.PathLike[str] | None = None,
    **params: Any,
) -> Request:
    """The request that `model` would be sent. Nothing is sent, and `messages` stay as they are.

    Args:
        messages: A history, or one user message: a string, or a list of texts, paths and files.
        model: "provider/name".
        profile: What the model accepts, if not what its provider's own models do: a `Profile`,
            a provider's name or "compatible".
        max_tokens: The longest reply, in tokens.
        temperature: How freely the model chooses its words. Not every model takes it.
        top_p: The share of the likeliest tokens that the model chooses from.
        stop: A text, or several, at which the reply ends.
        tools: The tools that the model may call.
        schema: A JSON Schema or a type. The reply's text is then JSON of that form.
        timeout: Seconds that the server may stay silent.
        extra_headers: Headers for this request alone.
        strict: Raise `LostContentError` if the model would not get all of a file.
        accept_lost: The kinds of `Loss` that `strict` accepts, such as "pictures".
        ocr: Whether the text in pictures that the model will not see is recognised, if the `ocr`
            extra is installed.
        cite: Ask for quotes as well, as a client's `cite` does.
        cache: A folder that keeps conversions for later processes. By default FILECONTENT_CACHE.
        params: The vendor's own parameters, which go into the body as they are. A near miss of
            one of our keywords is refused, unless `check_spelling=False` is among them.
    """
    refuse_near_misses(params, prepare)
    params |= present(
        max_tokens=max_tokens,
        temperature=temperature,
        top_p=top_p,
        stop=stop,
        tools=tools,
        schema=schema,
        timeout=timeout,
        extra_headers=extra_headers,
        strict=strict,
        accept_lost=accept_lost,
        ocr=ocr,
        cache=cache,
    )
    history = checked_messages(messages)
    if cite:
        from .evidence.asking import asking

        history, params = asking(history, params)
    accepted = resolve_profile(profile, model)
    return Request(FittedRequest(history, model, accepted, with_json_schema(params)))


class Request:
    """A conversation that fits one model, in its API's spelling. Get one from `prepare`."""

    def __init__(self, fitted: FittedRequest) -> None:
        self._fitted = fitted
        self.report: Report = fitted.report
        """For each file: what is sent, why, and what is lost."""

    @property
    def estimate(self) -> Estimate:
        """The input's `tokens`, the model's `context` and the input's `cost` in US dollars."""
        return self._fitted.estimate

    def json(self) -> Json:
        """The body, as a dict that holds each payload's base64."""
        return self._fitted.json()

    def sdk_kwargs(self) -> Json:
        """The keyword arguments for the same call in the vendor's own SDK.

        Ollama's SDK cannot pass `truncate: false`, so with it only the size of the context guards
        against a prompt being cut.
        """
        return self._fitted.sdk_kwargs()

    def __repr__(self) -> str:
        fitted = self._fitted
        return f"Request({fitted.model!r}, {fitted.body.size} bytes, {len(self.report)} files)"


def checked_kinds(kinds: Iterable[str] | None) -> frozenset[str]:
    """What `accept_lost` was given. A string is one kind."""
    if not kinds:
        return frozenset()
    if not isinstance(kinds, Iterable):
        raise InvalidTypeError(f"accept_lost is a list of kinds, not a {type(kinds).__name__}.")
    given = [kinds] if isinstance(kinds, str) else list(kinds)
    for kind in given:
        if kind not in (known := get_args(LossKind)):
            raise InvalidInputError(
                f"{shown(str(kind))} is not a kind of loss. The kinds are: {', '.join(known)}."
            )
    return frozenset(given)


def with_json_schema(params: dict[str, Any]) -> dict[str, Any]:
    """The params, with a type that is given for `schema` as its JSON Schema."""
    if params.get("schema") is None:
        return params
    from .answers import json_schema_of

    return params | {"schema": json_schema_of(params["schema"])}


def resolve_profile(profile: Profile | str | None, model: str) -> Profile:
    provider, name = provider_of(model)
    if isinstance(profile, Profile):
        return profile
    if not isinstance(profile, str | None):
        raise InvalidTypeError(f"A profile is a Profile or a name, not {type(profile).__name__}.")
    family, _, named = (profile or provider.name).partition("/")
    return profile_of(family, named or name)


class FittedRequest:
    """What is behind a `Request`, with all that a client needs to send it and to try again."""

    def __init__(
        self,
        messages: Sequence[ChatMessage],
        model: str,
        profile: Profile,
        params: Mapping[str, Any],
        *,
        stream: bool = False,
        upload: bool = False,
        refused: frozenset[int] = frozenset(),
        aim: int | None = None,
        dry: bool = False,
        parent: Span | None = None,
    ) -> None:
        """`aim` is a lower count of tokens to fit to, after a provider's refusal."""
        self.model = model
        provider, self._name = provider_of(model)
        self._wire = provider.wire_for(self._name, profile)
        self._profile = _usable(profile, self._wire, params.get("schema") is not None)
        self._params = {k: v for k, v in params.items() if k not in _NOT_FOR_THE_BODY}
        self.timeout: float | None = params.get("timeout")
        self.extra_headers: Mapping[str, str] = params.get("extra_headers") or {}
        self._stream = stream
        sampling = [
            name for name, usual in _SAMPLING.items() if params.get(name) not in (None, usual)
        ]
        if sampling and not profile.takes_sampling:
            raise InvalidInputError(f"{model} does not take {' or '.join(sampling)}. Leave it out.")
        messages = checked_messages(messages)
        accepted, self._cache = checked_kinds(params.get("accept_lost")), params.get("cache")
        ocr = params.get("ocr", True)
        terms = Terms(self._profile, upload, refused, dry=dry, ocr=ocr, cache=self._cache)
        with Span("fit", parent=parent) as span, caching(self._cache):
            fitting = fit(messages, terms, self.spell, model, self._params, aim)
            self.report = report_of(fitting)
            self.fitting, self.turns = fitting, fitting.turns
            self.attachments = fitting.attachments
            span.describe(lambda: attributes.of_files(self.report, self.attachments))
            if params.get("strict"):
                refuse_losses([(file.name, file.losses) for file in self.report], accepted, model)
        if not dry:
            _log_deliveries(self.report, model)

    def json(self) -> Json:
        return materialised(self.tree)  # type: ignore[no-any-return]

    def sdk_kwargs(self) -> Json:
        kwargs = self._wire.sdk_kwargs(self._name, self.tree)
        if self.timeout is not None or self.extra_headers:
            from .wire.sdk_options import sdk_options

            merge(kwargs, sdk_options(self._wire, self.timeout, self.extra_headers))
        return kwargs

    def spell(self, turns: list[Turn]) -> int:
        """Make `turns` the body, and give its size."""
        call = Call(self._name, turns, self._profile, self._params, self._stream)
        self.tree = self._wire.body(call)
        self.prompts_schema = self._wire.prompts_schema(call)
        if self._stream:
            merge(self.tree, self._wire.stream_params)
        self.body = JsonBody(self.tree, text_length(turns))
        return self.body.size

    def headers(self) -> dict[str, str]:
        return {"content-type": "application/json", **self._wire.headers(self.tree)}

    @cached_property
    def tokens(self) -> Tokens:
        with caching(self._cache):
            return of_prompt(self.turns, self._params, self._profile)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.model, self.tokens.likely, self._profile.context_tokens)

    def planned_tokens(self) -> int:
        return planned(self.tokens, self._profile)

    def media(self) -> list[Media]:
        """All that goes as bytes and not as text."""
        return [part for part in content_of(self.turns) if isinstance(part, Media)]

    def past_context(self, context: int | None, counted: int | None = None) -> ContextLengthError:
        """The error for a provider's refusal, with the numbers that it gave."""
        with caching(self._cache):
            return Overflow(self.model, self.fitting, self._params).reported(context, counted)


def refuse_losses(
    by_file: Iterable[tuple[str, Sequence[Loss]]], accepted: frozenset[str], model: str
) -> None:
    lossy = [
        (name, losses)
        for name, lost in by_file
        if (losses := [loss for loss in lost if loss.kind not in accepted])
    ]
    if not lossy:
        return
    (name, first), others = lossy[0], listed([shown(name) for name, _ in lossy[1:]])
    also = f" (and parts of {others})" if others else ""
    refused = tuple(loss for _, losses in lossy for loss in losses)
    kinds = sorted(accepted | {loss.kind for loss in refused})
    error = LostContentError(
        f"{model} would not get: {'; '.join(sentences(first))}{also}. Choose another model, or "
        f"accept that with accept_lost={kinds} (--accept-lost {','.join(kinds)}) or by leaving "
        "out strict (--strict)",
        name,
    )
    error.losses = refused
    raise error


def _log_deliveries(report: Report, model: str) -> None:
    for file in report if log.isEnabledFor(INFO) else ():
        level = DEBUG if file.sent_as == "native" else INFO
        facts = shown(file.name), byte_size(file.size), model, file.sent_as, len(file.lost)
        log.log(level, "%s (%s) goes to %s as: %s; losses: %d", *facts)


@lru_cache(maxsize=64)
def _usable(profile: Profile, wire: Wire, has_schema: bool) -> Profile:
    """The profile without what the API has no spelling for."""
    types = {kind for kind in profile.types if re.match(wire.carries, kind)}
    if has_schema and profile.cite_pdfs:  # citations and structured output exclude each other
        types.discard(names.PDF)
    options = profile.options - (set() if wire.has_documents else {"citations", "context", "title"})
    return profile.replace(
        types=types,
        tool_result_types=profile.tool_result_types if wire.has_media_results else (),
        options=options - {"citations"} if has_schema else options,
    )
