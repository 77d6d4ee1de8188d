"""What differs between the three stores: how to connect, and what a failure looks like."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from ...errors import MissingExtraError

# A listing that was kept would hide a change to an object.
_OPTIONS = {"use_listings_cache": False, "skip_instance_cache": True}
_SETTINGS = ("AWS_", "AZURE_", "GOOGLE_", "STORAGE_EMULATOR_HOST")


class Library(NamedTuple):
    connect: Callable[..., Any]
    """Gives an fsspec file system."""
    failures: tuple[type[Exception], ...]
    lacks_credentials: Callable[[Exception], bool]


class Store(NamedTuple):
    extra: str
    load: Callable[[], Library]
    version: str
    """The detail of an object that changes with its content."""
    credentials: str


def _s3() -> Library:
    from aiohttp import ClientError as HttpError
    from botocore import exceptions as boto
    from s3fs import S3FileSystem

    no_login = (
        boto.CredentialRetrievalError
        | boto.NoCredentialsError
        | boto.PartialCredentialsError
        | boto.ProfileNotFound
        | boto.SSOError
        | boto.TokenRetrievalError
    )
    failures = (OSError, ValueError, boto.BotoCoreError, boto.ClientError, HttpError)
    return Library(S3FileSystem, failures, lambda error: isinstance(error, no_login))


def _gcs() -> Library:
    from aiohttp import ClientError
    from gcsfs.core import GCSFileSystem
    from gcsfs.retry import HttpError
    from google.auth.exceptions import GoogleAuthError

    def lacks_credentials(error: Exception) -> bool:
        # Without any, gcsfs goes on anonymously.
        return isinstance(error, GoogleAuthError) or getattr(error, "code", None) == 401

    failures = (OSError, ValueError, ClientError, HttpError, GoogleAuthError)
    return Library(GCSFileSystem, failures, lacks_credentials)


def _azure() -> Library:
    from aiohttp import ClientError
    from azure.core.exceptions import AzureError, ClientAuthenticationError

    from .azure import BlobFileSystem

    def lacks_credentials(error: Exception) -> bool:
        return isinstance(error, ClientAuthenticationError) and error.status_code != 403

    failures = (OSError, ValueError, AzureError, ClientError)
    return Library(BlobFileSystem, failures, lacks_credentials)


STORES = {
    "s3": Store("s3", _s3, "ETag", "AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"),
    "gs": Store("gcs", _gcs, "generation", "GOOGLE_APPLICATION_CREDENTIALS"),
    "az": Store(
        "azure",
        _azure,
        "etag",
        "AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT_NAME and its key or login",
    ),
}


def library_of(scheme: str) -> Library:
    try:
        return STORES[scheme].load()
    except ImportError:
        raise MissingExtraError.of(STORES[scheme].extra, f"Reading from {scheme}://") from None


def file_system(scheme: str, *, for_content: bool = False) -> Any:
    """One for all threads, until the process forks or the settings change."""
    settings = frozenset(item for item in os.environ.items() if item[0].startswith(_SETTINGS))
    return _connected(scheme, for_content and scheme == "gs", (os.getpid(), settings))


@lru_cache(maxsize=8)
def _connected(scheme: str, keeps_gzip: bool, circumstances: object) -> Any:
    # gcsfs would unpack an object that is stored with gzip, however large that makes it.
    session = {"session_kwargs": {"auto_decompress": False}} if keeps_gzip else {}
    return library_of(scheme).connect(**_OPTIONS, **session)
