"""Objects at `s3://`, `gs://` and `az://` paths, through fsspec."""

from ..paths import is_bucket
from .matching import matches
from .objects import Listed, read_object, version_of

__all__ = ["Listed", "is_bucket", "matches", "read_object", "version_of"]
