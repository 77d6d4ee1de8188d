"""Workbooks: every sheet as comma-separated rows, with values as stored and not as displayed."""

from __future__ import annotations

from importlib import import_module
from typing import cast

from ...media_types import names
from ..reading import Reading, Source
from ..unpacking import Budget, budgeted

_MODULES = {names.XLS: "xls", names.ODS: "ods"}


@budgeted
def read(source: Source, budget: Budget) -> Reading:
    module = import_module(f".{_MODULES.get(source.mime_type or '', 'xlsx')}", __name__)
    return cast(Reading, module.read(source.payload.data, budget))
