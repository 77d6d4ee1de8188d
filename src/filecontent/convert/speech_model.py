"""Getting the speech model onto this machine, once."""

from __future__ import annotations

import os
import shutil
from functools import partial
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from .. import workers
from ..errors import ClusterError, ConversionError, shown

VARIABLE = "FILECONTENT_SPEECH_MODEL"
DEFAULT_MODEL = "openai/whisper-small"
"""The smallest Whisper with under 5% of word errors on clean English. It knows 99 languages."""

_READY = ("model.bin", "config.json", "tokenizer.json")
_ORIGINAL = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")


def speech_model() -> Path:
    """The folder of the model, ready for CTranslate2. Only the first use needs the network."""
    name = os.environ.get(VARIABLE) or DEFAULT_MODEL
    folder = Path(name).expanduser().absolute()
    if _has(folder, _READY):
        return folder
    try:
        return _prepared(name, folder)
    except OSError as error:
        raise _unusable(name, f"cannot be stored ({error.strerror})") from None


def check_present(folder: Path) -> None:
    """In a worker, which on a cluster may not see the caller's disk."""
    if not _has(folder, _READY):
        raise ClusterError(f"A Dask worker lacks the speech model: share or copy {folder}")


def _prepared(name: str, folder: Path) -> Path:
    from tempfile import TemporaryDirectory

    from filelock import FileLock
    from huggingface_hub import cached_assets_path

    identity = name
    if _has(folder, _ORIGINAL):
        identity = f"{folder} {(folder / 'model.safetensors').stat().st_mtime_ns}"
    home = cached_assets_path("filecontent", "speech", xxh3_64_hexdigest(identity.encode()))
    if (ready := home / "model").is_dir():
        return ready
    # Others wait for the lock, and the folder gets its name only when it is whole.
    with FileLock(home / "lock"), TemporaryDirectory(dir=home) as scratch:
        if not ready.is_dir():
            (draft := Path(scratch, "model")).mkdir()
            _fill(draft, name, folder if folder.is_dir() else fetched(name))
            draft.rename(ready)
    return ready


def fetched(name: str) -> Path:
    """The model's files as the hub has them. Its client shows the progress."""
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=[*_READY, *_ORIGINAL, "vocabulary.*"]))
    except Exception as error:  # the hub's errors have no common base
        problem = f"is no folder, and cannot be fetched from Hugging Face ({type(error).__name__})"
        raise _unusable(name, problem) from None


def _fill(draft: Path, name: str, original: Path) -> None:
    if _has(original, _READY):
        shutil.copytree(original, draft, dirs_exist_ok=True)
    elif _has(original, _ORIGINAL):
        with workers.on_cluster(None):  # the folders are this machine's
            workers.run(partial(_convert, original, draft))
    else:
        raise _unusable(name, f"has neither {', '.join(_ORIGINAL)}, nor {', '.join(_READY)}")


def _convert(original: Path, converted: Path) -> None:
    from ..readers.sound.weights import convert

    convert(original, converted)


def _has(folder: Path, files: tuple[str, ...]) -> bool:
    return all((folder / file).is_file() for file in files)


def _unusable(name: str, problem: str) -> ConversionError:
    return ConversionError(
        f"the speech model {shown(name)} {problem}; {VARIABLE} takes a Whisper's hub id or folder"
    )
