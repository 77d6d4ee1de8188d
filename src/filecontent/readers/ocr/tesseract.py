"""The system's Tesseract, for the scripts that the bundled model does not read."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from os import environ

from PIL import Image, ImageOps, ImageStat

from ...errors import ConversionError
from .engine import Guess

# fmt: off
PACKS = {
    "ru": "rus", "ko": "kor", "ar": "ara", "el": "ell", "vi": "vie", "uk": "ukr", "he": "heb",
    "hi": "hin", "th": "tha", "fa": "fas", "bg": "bul", "sr": "srp", "bn": "ben", "ta": "tam",
    "te": "tel", "ka": "kat", "hy": "hye", "ur": "urd", "be": "bel", "mk": "mkd", "kk": "kaz",
    "ky": "kir", "mn": "mon", "tg": "tgk", "mr": "mar", "ne": "nep", "gu": "guj", "pa": "pan",
    "kn": "kan", "ml": "mal", "or": "ori", "si": "sin", "km": "khm", "lo": "lao", "my": "mya",
    "am": "amh", "ti": "tir", "bo": "bod", "ps": "pus", "yi": "yid",
}
"""Tesseract's name for each such language, the likeliest first."""
# fmt: on


@cache
def installed() -> frozenset[str]:
    if not shutil.which("tesseract"):
        return frozenset()
    return frozenset(_run(["--list-langs"]).splitlines()[1:])


def read_lines(strips: Sequence[Image.Image], pack: str) -> list[Guess]:
    """All in one run, as the pages of a TIFF."""
    first, *others = (_prepared(strip) for strip in strips)
    first.save(pages := BytesIO(), "TIFF", save_all=True, append_images=others)
    options = ["stdin", "stdout", "-l", pack, "--psm", "7"]
    tables = _run([*options, "-c", "tessedit_create_tsv=1"], pages.getvalue())
    words: list[list[Guess]] = [[] for _ in strips]
    for row in tables.splitlines()[1:]:
        _, page, *_, confidence, text = row.split("\t")
        if text := text.strip(" \u200e\u200f"):
            words[int(page) - 1].append(Guess(text, float(confidence) / 100))
    texts = [" ".join(word.text for word in line) for line in words]
    if pack.startswith("kor"):  # its table has a row for each syllable; only its text has words
        spaced = ["-c", "preserve_interword_spaces=1"]
        lines = _run([*options, *spaced], pages.getvalue()).split("\f")
        if len(lines) >= len(texts):
            texts = [" ".join(line.split()) for line in lines[: len(texts)]]
    return [Guess(text, _confidence(line)) for text, line in zip(texts, words, strict=True)]


def _prepared(strip: Image.Image) -> Image.Image:
    """Dark on light, with a margin."""
    grey = ImageOps.autocontrast(strip.convert("L"))
    if ImageStat.Stat(grey).median[0] < 128:
        grey = ImageOps.invert(grey)
    return ImageOps.expand(grey, 10, 255)


def _confidence(words: list[Guess]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(len(word.text) * word.confidence for word in words) / (letters or 1)


def _run(arguments: list[str], given: bytes = b"") -> str:
    done = subprocess.run(
        ["tesseract", *arguments],
        input=given,
        capture_output=True,
        env={**environ, "OMP_THREAD_LIMIT": "1"},
        check=False,
    )
    if done.returncode:
        raise ConversionError(f"Tesseract failed with exit status {done.returncode}")
    return done.stdout.decode(errors="replace")
