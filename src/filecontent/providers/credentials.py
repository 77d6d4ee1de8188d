"""Tokens from each cloud's own library, which finds the credentials and renews them.

That may read files, run a program or ask a server, so none of it happens before a request needs it.
A library's error may quote a secret, so only its kind is shown.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import SplitResult

from ..errors import AuthenticationError, InvalidInputError, MissingExtraError
from .provider import Headers, bearer

_AZURE_SCOPE = "https://ai.azure.com/.default"
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"


class AzureCredentials:
    def __init__(self, base: SplitResult) -> None:
        self._lock = threading.Lock()
        self._token: Callable[[], str] | None = None

    def __call__(self) -> Headers:
        try:
            from azure.core.exceptions import AzureError
            from azure.identity import DefaultAzureCredential, get_bearer_token_provider
        except ImportError:
            raise MissingExtraError.of("azure", "Azure without AZURE_OPENAI_API_KEY") from None
        try:
            with self._lock:
                if self._token is None:
                    self._token = get_bearer_token_provider(DefaultAzureCredential(), _AZURE_SCOPE)
                return bearer(self._token())
        except (AzureError, ValueError) as error:  # ValueError is for a malformed variable
            raise AuthenticationError(
                f"There are no usable Azure credentials ({type(error).__name__}): "
                "run `az login`, or set AZURE_OPENAI_API_KEY."
            ) from None


class GoogleCredentials:
    def __init__(self, base: SplitResult) -> None:
        if "/projects/" not in base.path:
            raise InvalidInputError("Vertex AI needs a project: set GOOGLE_CLOUD_PROJECT.")
        self._lock = threading.Lock()
        self._found: Any = None

    def __call__(self) -> Headers:
        try:
            import google.auth
            from google.auth.exceptions import GoogleAuthError
            from google.auth.transport.requests import Request
        except ImportError:
            raise MissingExtraError.of("vertex", "Vertex AI without api_key") from None
        try:
            with self._lock:
                if self._found is None:
                    self._found, _ = google.auth.default(scopes=[_GOOGLE_SCOPE])
                if not self._found.valid:
                    self._found.refresh(Request())
                billed = {"x-goog-user-project": self._found.quota_project_id}
                return {**bearer(self._found.token), **billed}
        except GoogleAuthError as error:
            raise AuthenticationError(
                f"There are no usable Google credentials ({type(error).__name__}): run `gcloud "
                "auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
            ) from None
