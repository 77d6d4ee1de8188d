"""The tokens of a text.

How often a tokenizer cuts between two bytes depends mostly on which two they are. So each pair of
bytes has three weights, one for each figure of `Tokens`, and a text is the sum of its pairs.
benchmarks/token_weights.py makes the weights from real tokenizers.
"""

from __future__ import annotations

import math
import string
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from struct import unpack_from

from .amount import Tokens

PAIRS = 256 * 256
ONE_TOKEN = 128
"""As a weight."""
WEIGHTS = Path(__file__).with_name("weights")
"""For each tokenizer, compressed: a byte a pair for `least`, then for `likely`, then for `most`."""

_KNOWN = frozenset({"claude", "gemini", "gpt", "llama", "mistral", "qwen", "smollm"})
_CLAUDE_4_7_GROWTH = 1.3
_SMALL_VOCABULARY = "smollm"
_MARGIN = 1.4
_MOSTLY_ASCII = 1.03
_LONG_WORD = 9
_LETTERS_AND_SPACE = (string.ascii_letters + " ").encode()
_PAIRS_IN_A_PATTERN = 32
_EDGE_TOKENS = 2  # a short text has no room for its errors to even out

# A pair's weights share an integer, so that one pass adds them all.
_BITS = 21
_MASK = (1 << _BITS) - 1
_CHUNK = 2048  # characters, whose weights cannot outgrow those bits

_SAMPLES = 1024
_SAMPLE_LENGTH = 96
_STANDARD_ERRORS = 4
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def of_text(text: str, tokenizer: str | None = None) -> Tokens:
    """`tokenizer` is a `Profile`'s. Under None or an unknown name, the bounds hold for any.

    Lines, each with its line end, add up to their whole but for rounding: by the line, under 1
    token for `least` and `likely`, and 2 to 3 too many for `most`. A text of over 98,000
    characters is sampled, which moves `likely` by about 1% and widens the bounds by a few.

    `most` is fitted, not proven: a text that only repeats one word or sign can exceed it.
    """
    if not text:
        return Tokens()
    growth = 1.0
    if tokenizer == "claude-4.7":
        tokenizer, growth = "claude", _CLAUDE_4_7_GROWTH
    weights = _weights(tokenizer if tokenizer in _KNOWN else "any")
    least: float
    likely: float
    most: float
    if len(text) <= _CHUNK:
        least, likely, most = _weigh("\n", text, weights)
    elif len(text) <= _SAMPLES * _SAMPLE_LENGTH:
        chunks = (_weigh_at(text, at, _CHUNK, weights) for at in range(0, len(text), _CHUNK))
        least, likely, most = map(sum, zip(*chunks, strict=True))
    else:
        least, likely, most = _sampled(text, weights)
    return Tokens(
        int(least / ONE_TOKEN),
        round(likely * growth / ONE_TOKEN) or 1,
        math.ceil(most * growth / ONE_TOKEN) + _EDGE_TOKENS,
    )


@cache
def _weights(name: str) -> list[int]:
    rows = zip(*_planes(name), _planes(_SMALL_VOCABULARY)[1], strict=True)
    return [a | b << _BITS | c << 2 * _BITS | d << 3 * _BITS for a, b, c, d in rows]


def _planes(name: str) -> tuple[bytes, bytes, bytes]:
    data = zlib.decompress((WEIGHTS / f"{name}.bin").read_bytes())
    return data[:PAIRS], data[PAIRS:-PAIRS], data[-PAIRS:]


def _weigh(before: str, text: str, weights: Sequence[int]) -> tuple[int, int, int]:
    data = before.encode(errors="surrogatepass")[-1:] + text.encode(errors="surrogatepass")
    even = unpack_from(f"<{len(data) // 2}H", data)
    odd = unpack_from(f"<{(len(data) - 1) // 2}H", data, 1)
    pairs = even + odd
    packed = sum([weights[pair] for pair in pairs])
    least, likely = packed & _MASK, packed >> _BITS & _MASK
    most, small = packed >> 2 * _BITS & _MASK, packed >> 3 * _BITS
    if " " not in text and "\n" not in text[:-1] and _is_a_pattern(pairs):
        return least, likely, max(most, len(pairs) * ONE_TOKEN)
    if len(data) > len(text) * _MOSTLY_ASCII + 1:
        return least, likely, most
    # The fitted bounds cover the worst case, and are half and twice the count for plain English.
    words = max(len(data.split()) - 1, 0)
    if words * _LONG_WORD > len(data):
        others = len(data.translate(None, _LETTERS_AND_SPACE))
        by_bytes = (others + (len(data) - others) // 4) * ONE_TOKEN
        most = min(most, max(by_bytes, int(max(likely, small) * _MARGIN)))
    fewest = words * ONE_TOKEN  # hardly any token spans two
    return max(least, fewest * 9 // 10), max(likely, fewest), max(most, fewest)


def _is_a_pattern(pairs: Sequence[int]) -> bool:
    """Such as "ndendende". Its errors repeat, where those of other texts even out."""
    return len(set(pairs)) <= min(len(pairs) // 4, _PAIRS_IN_A_PATTERN)


def _weigh_at(text: str, at: int, length: int, weights: Sequence[int]) -> tuple[int, int, int]:
    return _weigh(text[at - 1] if at else "\n", text[at : at + length], weights)


def _sampled(text: str, weights: Sequence[int]) -> tuple[float, float, float]:
    """A sample from each equal stretch, at places that fall in step with no length of row."""
    stretch = len(text) / _SAMPLES
    starts = (
        int(n * stretch + n * _GOLDEN_RATIO % 1 * (stretch - _SAMPLE_LENGTH))
        for n in range(_SAMPLES)
    )
    samples = (_weigh_at(text, at, _SAMPLE_LENGTH, weights) for at in starts)
    least, likely, most = zip(*samples, strict=True)
    scale = stretch / _SAMPLE_LENGTH
    return (
        max(sum(least) - _doubt(least), 0) * scale,
        sum(likely) * scale,
        (sum(most) + _doubt(most)) * scale,
    )


def _doubt(samples: Sequence[int]) -> float:
    """How far off their sum may be."""
    return _STANDARD_ERRORS * math.dist(samples, [sum(samples) / len(samples)] * len(samples))
