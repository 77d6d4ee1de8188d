"""Uploading each large file once, and remembering its id for as long as the provider does."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable
from functools import partial
from weakref import WeakValueDictionary

from ..errors import ProviderError, byte_size, shown
from ..fit import Media
from ..network.runtime import Lock
from ..providers.table import UPLOAD_SECONDS
from ..request import FittedRequest
from ..store import AsyncStore, Store
from ..store.uploads import UploadLedger
from ..telemetry.log import log
from . import files_api
from .server import Server

_MARGIN = 3600
"""An id is not used in its last hour, so that it cannot expire during a request."""


class Uploader:
    def __init__(self, server: Server, store: Store | AsyncStore | None) -> None:
        self._server = server
        self._work = server.runtime.work
        # An id is valid only there and for that key, and the key itself must not be stored.
        owner = server.endpoint.account()
        self._ledger = UploadLedger(store, hashlib.sha256(owner.encode()).hexdigest())
        self._locks: WeakValueDictionary[str, Callable[[], Lock]] = WeakValueDictionary()
        self._locks_guard = server.runtime.new_lock()

    async def complete(self, request: FittedRequest) -> None:
        """Put real ids where the request has placeholders."""
        waiting = [media for media in request.media() if media.file_id]
        for media in waiting:
            media.file_id = await self._id_of(media)
        if waiting:
            await self._work(lambda: request.spell(request.turns))

    async def _id_of(self, media: Media) -> str:
        digest = await self._work(lambda: media.payload.sha256)
        async with self._locks_guard():
            lock = self._locks.setdefault(digest, self._server.runtime.new_lock())
        async with lock():  # concurrent requests share one upload
            if known := await self._work(lambda: self._ledger.find(digest, time.time() + _MARGIN)):
                log.debug("%s is uploaded already", shown(media.filename))
                return known
            expires = time.time() + UPLOAD_SECONDS
            try:
                file_id = await files_api.upload(self._server, media)
            except ProviderError as error:
                error.args = (f"Cannot upload {shown(media.filename)}: {error}",)
                raise
            log.info("Uploaded %s (%s)", shown(media.filename), byte_size(media.payload.size))
            await self._work(lambda: self._ledger.add(digest, file_id, expires))
            return file_id

    async def forget(self, gone: list[Media]) -> None:
        for media in gone:
            await self._work(partial(self._ledger.remove, str(media.file_id)))

    async def delete_all(self) -> int:
        file_ids = await self._work(self._ledger.all)
        for file_id in file_ids:
            await files_api.delete(self._server, file_id)
            await self._work(partial(self._ledger.remove, file_id))
        return len(file_ids)
