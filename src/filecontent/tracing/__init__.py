"""Traces without payloads."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .exporter import RedactingSpanExporter
else:

    def __getattr__(name: str) -> Any:
        if name != "RedactingSpanExporter":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .exporter import RedactingSpanExporter  # needs OpenTelemetry's SDK

        return RedactingSpanExporter


__all__ = ["RedactingSpanExporter"]
