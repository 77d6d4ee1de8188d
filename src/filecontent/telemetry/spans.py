"""OpenTelemetry spans, made only if the application has loaded and set up OpenTelemetry."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import FileContentError, ProviderError


class Span:
    """A span for a `with` block. Without OpenTelemetry it does nothing.

    It never becomes the current span: a stream holds one open while the caller's own code runs.
    """

    __slots__ = ("_span",)

    def __init__(self, name: str, *, kind: str = "INTERNAL", parent: Span | None = None) -> None:
        self._span: Any = None
        if trace := sys.modules.get("opentelemetry.trace"):
            context = trace.set_span_in_context(parent._span) if parent and parent._span else None
            tracer = trace.get_tracer("filecontent")
            self._span = tracer.start_span(name, context, trace.SpanKind[kind])

    def describe(self, attributes: Callable[[], Mapping[str, Any]]) -> None:
        """Add attributes, which are worked out only if someone records them."""
        if self._span and self._span.is_recording():
            self._span.set_attributes({k: v for k, v in attributes().items() if v is not None})

    def __enter__(self) -> Span:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if not self._span:
            return
        if isinstance(error, Exception):
            self._span.set_attribute("error.type", type(error).__name__)
            # Only our own words are known to quote no payload and no message.
            is_ours = isinstance(error, FileContentError) and not isinstance(error, ProviderError)
            message = str(error) if is_ours else None
            self._span.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR, message)
        self._span.end()
