"""adlfs, made to give the very blob that is named, as it is stored."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, unquote

from adlfs import AzureBlobFileSystem
from azure.storage.blob.aio import BlobServiceClient, LinearRetry
from fsspec.asyn import sync


class BlobFileSystem(AzureBlobFileSystem):  # type: ignore[misc]
    """Takes paths in which the blob's name is percent-encoded: adlfs drops all after a "#"."""

    service_client: Any

    def do_connect(self) -> None:
        """Azure's own pauses between three retries come to more than a minute."""
        super().do_connect()
        usual, retry = self.service_client, LinearRetry(backoff=3, random_jitter_range=1)
        self.service_client = BlobServiceClient(usual.url, usual.credential, retry_policy=retry)

    def cat_file(self, path: str, start: int, end: int) -> Any:
        """adlfs would unpack a blob that is stored with gzip, however large that makes it."""
        container, name, _ = self.split_path(path)

        async def download() -> Any:
            async with self.service_client.get_blob_client(container, name) as blob:
                stream = await blob.download_blob(start, end - start, decompress=False)
                return await stream.readall()

        return sync(self.loop, download)

    def split_path(self, path: str, *args: Any, **options: Any) -> tuple[str, str, str | None]:
        container, name, version = super().split_path(path, *args, **options)
        return container, unquote(name), version

    @staticmethod
    def spelled(path: str) -> str:
        return quote(path)

    @staticmethod
    def listable(start: str) -> str:
        """adlfs compares the names that it lists with the path, so that must need no encoding."""
        return re.split(r"[#?%\x00-\x1f]", start)[0]
