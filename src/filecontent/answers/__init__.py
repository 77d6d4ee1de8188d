"""Answers in the form that the caller asked for."""

from .parsing import parsed, unfenced
from .python_types import AnswerType, json_schema_of
from .restoring import Restorer, may_need_restoring, restored_reply
from .validation import whole_text

__all__ = [
    "AnswerType",
    "Restorer",
    "json_schema_of",
    "may_need_restoring",
    "parsed",
    "restored_reply",
    "unfenced",
    "whole_text",
]
