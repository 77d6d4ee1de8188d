"""Fits the weights of `filecontent.tokens` to real tokenizers, and writes them into the package.

python benchmarks/token_weights.py FOLDER...    folders of documents as we write them
"""

import sys
import zlib
from functools import cache

import numpy as np
import token_texts
from real_tokenizers import FAMILIES, load
from scipy import optimize, sparse

from filecontent.data.tokens.text import ONE_TOKEN, PAIRS, WEIGHTS

HEAVIEST = 255 / ONE_TOKEN
PIECE = 1300
# What `most` must reach on the texts of the fit, as a multiple of the real count.
ORDINARY_MARGIN, ODD_MARGIN = 1.3, 1.2


def pairs_of(data):
    codes = np.frombuffer(data, np.uint8).astype(np.int32)
    return codes[:-1] | codes[1:] << 8


def pair_counts(strings):
    """A row for each string, and a column for each pair."""
    lengths = np.array([len(string) for string in strings])
    rows = np.repeat(np.arange(len(strings)), lengths)
    inside = rows[:-1] == rows[1:]
    places = rows[1:][inside], pairs_of(b"".join(strings))[inside]
    return sparse.csr_array((np.ones(inside.sum()), places), (len(strings), PAIRS))


class Sample:
    def __init__(self, texts):
        self.texts = texts
        self.pairs = pair_counts([b"\n" + text.encode() for text in texts])
        self.tokenized = cache(self._tokenized)

    def _tokenized(self, name):
        """Each text's count, and for each pair the share of its uses in which it is cut."""
        encode, vocabulary = load(name)
        encoded = [encode(text) for text in self.texts]
        tokens = [vocabulary[number] for numbers in encoded for number in numbers]
        pairs = pairs_of(b"".join(tokens))
        cuts = pairs[np.cumsum([len(token) for token in tokens])[:-1] - 1]
        # A pair that is seldom seen is taken to be cut.
        shares = (np.bincount(cuts, minlength=PAIRS) + 2) / (
            np.bincount(pairs, minlength=PAIRS) + 2
        )
        return np.array([len(numbers) or 1 for numbers in encoded]), shares

    def largest(self, names):
        return np.max([self.tokenized(name)[0] for name in names], axis=0)


def adjusted(start, lowest, shares, loss, stiffness):
    """Weights near `start` that keep down the `loss` of estimate / count, for rows of `shares`."""
    used = np.flatnonzero(shares.sum(axis=0))
    shares = shares[:, used]
    step = 1 / np.sqrt(shares.power(2).sum(axis=0) + stiffness)  # evens out the slopes

    def cost(steps):
        change = steps * step
        value, slope = loss(shares @ (start[used] + change))
        value += stiffness * change @ change
        return value, (slope @ shares + 2 * stiffness * change) * step

    bounds = optimize.Bounds((lowest - start)[used] / step, (HEAVIEST - start)[used] / step)
    found = optimize.minimize(
        cost, 0 * step, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 120}
    )
    weights = start.copy()
    weights[used] += found.x * step
    return weights


def fit_likely(ordinary, name):
    counts, cut = ordinary.tokenized(name)
    shares = sparse.diags_array(1 / counts) @ ordinary.pairs
    return adjusted(cut, 0, shares, lambda r: ((r - 1) @ (r - 1), 2 * (r - 1)), stiffness=0.02)


def fit_most(ordinary, odd, names, likely):
    """As low on ordinary texts as it can be, while no text falls short of its margin."""
    counts = np.concatenate([ordinary.largest(names), odd.largest(names)])
    shares = sparse.diags_array(1 / counts) @ sparse.vstack([ordinary.pairs, odd.pairs])
    is_ordinary = np.arange(len(counts)) < len(ordinary.texts)
    margins = np.where(is_ordinary, ORDINARY_MARGIN, ODD_MARGIN)

    def loss(ratios):
        short = np.maximum(margins - ratios, 0)
        return short @ short * 30 + ratios @ is_ordinary / 50, is_ordinary / 50 - 60 * short

    lowest = np.max([likely, *(ordinary.tokenized(name)[1] for name in names)], axis=0)
    return adjusted(np.maximum(lowest, 1), lowest, shares, loss, stiffness=0.002)


@cache
def vocabulary_of(name):
    return frozenset(load(name).vocabulary.values())


def fit_least(ordinary, names, likely):
    """No token of any vocabulary weighs over 1, with the pair that leads into it. So no text
    weighs more than its count, however it is cut.
    """
    tokens = sorted(frozenset().union(*map(vocabulary_of, names)))
    inside, first = pair_counts(tokens), np.array([token[0] for token in tokens])
    holders = inside.tocsc()
    held = np.flatnonzero(np.diff(holders.indptr))
    cut = np.min([ordinary.tokenized(name)[1] for name in names], axis=0)
    uses = ordinary.pairs.sum(axis=0)
    weights = np.minimum(cut**2 * (uses + 1) / (uses + 300) + 0.002, likely)
    for name in names:  # SmolLM2 drops the bytes that it has no token for
        for byte in set(range(256)).difference(b"".join(vocabulary_of(name))):
            weights.reshape(256, 256)[byte] = weights.reshape(256, 256)[:, byte] = 0
    for growth in (*[1.5] * 10, 1):
        weights = np.minimum(weights * growth, np.minimum(likely, 1))
        loads = inside @ weights + weights.reshape(256, 256).max(axis=1)[first]
        # Each pair gives way as far as the heaviest token that it is in, or leads into, needs.
        by_first = np.ones(256)
        np.maximum.at(by_first, first, loads)
        excess = np.ones(PAIRS)
        excess[held] = np.maximum.reduceat(loads[holders.indices], holders.indptr[held])
        if growth == 1:
            excess = np.maximum(excess, np.repeat(by_first, 256))
        weights /= np.maximum(excess, 1)
    return weights


def main(folders):
    texts, _ = token_texts.ordinary(folders)
    pieces = (t.text[at : at + PIECE] for t in texts for at in range(0, len(t.text), PIECE))
    ordinary = Sample([piece for piece in pieces if len(piece) > PIECE // 5])
    # `of_text` spots patterns by itself, and they would raise the weights of every common word.
    odd = Sample([text.text for text in token_texts.odd(texts, seed=0) if text.kind != "pattern"])
    WEIGHTS.mkdir(exist_ok=True)
    for family, (typical, names) in FAMILIES.items():
        likely = fit_likely(ordinary, typical)
        planes = (
            np.floor(fit_least(ordinary, names, likely) * ONE_TOKEN),
            np.round(likely * ONE_TOKEN),
            np.ceil(fit_most(ordinary, odd, names, likely) * ONE_TOKEN),
        )
        data = np.clip(planes, 0, 255).astype(np.uint8).tobytes()
        (WEIGHTS / f"{family}.bin").write_bytes(zlib.compress(data, 9))
        print(family, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
