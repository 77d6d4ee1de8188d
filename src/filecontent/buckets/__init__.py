"""Objects at `s3://`, `gs://` and `az://` paths, through fsspec."""

from ..sources import is_bucket
from .matching import matches
from .objects import read_object, version_of

__all__ = ["is_bucket", "matches", "read_object", "version_of"]
