"""Each API's spelling of requests and replies, one module to an API. Nothing here does I/O."""

from .base import Call, Json, Wire, merge
from .body import JsonBody, materialised
from .draft import Draft
from .failures import Failure

__all__ = ["Call", "Draft", "Failure", "Json", "JsonBody", "Wire", "materialised", "merge"]
