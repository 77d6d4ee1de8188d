"""Keeping payloads out of the spans that other libraries make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import MissingExtraError
from ..telemetry.redaction import redact, redact_text

try:
    from opentelemetry.sdk.trace import Event, ReadableSpan
    from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult
    from opentelemetry.trace import Link, Status
except ImportError:
    raise MissingExtraError.of("tracing", "RedactingSpanExporter") from None


class RedactingSpanExporter(SpanExporter):
    """Hands `exporter` copies of the spans, with `redact` applied to all that they hold."""

    def __init__(self, exporter: SpanExporter) -> None:
        self._exporter = exporter

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        """Passes redacted copies of the spans to the wrapped exporter."""
        return self._exporter.export([_redacted(span) for span in spans])

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        """Flushes the wrapped exporter, and returns whether that succeeded in time."""
        return self._exporter.force_flush(timeout_millis)

    def shutdown(self) -> None:
        """Shuts the wrapped exporter down."""
        self._exporter.shutdown()


def _redacted(span: ReadableSpan) -> ReadableSpan:
    def attributes(holder: Any) -> Any:
        return redact(holder.attributes or {})

    description = span.status.description
    return ReadableSpan(
        name=redact_text(span.name),
        context=span.context,
        parent=span.parent,
        resource=span.resource,
        attributes=attributes(span),
        events=[Event(redact_text(e.name), attributes(e), e.timestamp) for e in span.events],
        links=[Link(link.context, attributes(link)) for link in span.links],
        kind=span.kind,
        status=Status(span.status.status_code, description and redact_text(description)),
        start_time=span.start_time,
        end_time=span.end_time,
        instrumentation_scope=span.instrumentation_scope,
    )
