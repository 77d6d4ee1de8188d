"""One record for each host of models. Nothing else tells providers apart by name."""

from .endpoint import Endpoint
from .provider import Provider
from .table import PROVIDERS, provider_of

__all__ = ["PROVIDERS", "Endpoint", "Provider", "provider_of"]
