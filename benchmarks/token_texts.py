"""Texts to fit the estimate on, and others to check it with. No file gives to both."""

import base64
import codecs
import itertools
import json
import random
import string
import struct
import sysconfig
import unicodedata
import uuid
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from real_tokenizers import PACKAGES

SHORTEST = 500


class Text(NamedTuple):
    kind: str
    name: str
    text: str


def ordinary(folders):
    """Those to fit on, and those held out: every fourth of each kind, and of each language.

    `folders` hold documents as we write them, each in a UTF-8 file.
    """
    found = [*documents(folders), *_translations(), *_code(), *_data()]
    fitted, held_out, seen = [], [], Counter()
    for text in found:
        if len(text.text) >= SHORTEST:
            seen[text.kind] += 1
            (fitted if seen[text.kind] % 4 else held_out).append(text)
    return fitted, held_out


def documents(folders):
    files = (path for folder in folders for path in sorted(Path(folder).iterdir()))
    texts = (Text("documents", path.name, _middle(path.read_text(), 30_000)) for path in files)
    return [text for text in texts if len(text.text) >= SHORTEST]


def _middle(text, length):
    start = max(len(text) - length, 0) // 2
    return text[start : start + length]


def _translations():
    for root in (Path("/usr/share/locale"), PACKAGES / "django/conf/locale"):
        for language in sorted(root.glob("*/LC_MESSAGES")):
            paths = [path for path in sorted(language.glob("*.mo")) if "iso_" not in path.name]
            for path in random.Random(language.parent.name).sample(paths, min(len(paths), 8)):
                text = _middle(_messages(path.read_bytes()), 2500)
                yield Text(language.parent.name, f"{language.parent.name}/{path.name}", text)


def _messages(catalogue):
    order = "<" if catalogue[0] == 0xDE else ">"
    count, _, table = struct.unpack_from(f"{order}3I", catalogue, 8)
    places = struct.iter_unpack(f"{order}2I", catalogue[table + 8 : table + 8 * count])
    try:
        messages = [catalogue[at : at + size].split(b"\0")[0].decode() for size, at in places]
    except UnicodeDecodeError:
        return ""
    random.Random(0).shuffle(messages)
    return "\n".join(message for message in messages if len(message) > 20)


def _code():
    endings = "js json html css md rst txt h yaml".split()
    for root, ending in [(sysconfig.get_path("stdlib"), "py"), *((PACKAGES, e) for e in endings)]:
        paths = [p for p in sorted(Path(root).rglob(f"*.{ending}")) if p.stat().st_size > 2000]
        for path in random.Random(0).sample(paths, min(len(paths), 25)):
            text = _middle(path.read_text(errors="replace"), 3000)
            yield Text("code", str(path.relative_to(root)), text)


def _data():
    rng = random.Random(0)
    columns = [
        lambda: rng.randrange(10),
        lambda: rng.randrange(10 ** rng.randrange(2, 10)),
        lambda: round(rng.gauss(0, 500), 2),
        rng.random,
        lambda: f"{rng.uniform(0, 1e6):,.2f}",
        lambda: f"{rng.randrange(1990, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        lambda: rng.choice(["North", "South", "open", "closed", "true", "false", "", "N/A"]),
        lambda: str(uuid.UUID(int=rng.getrandbits(128))),
        lambda: "",
    ]
    forms = [
        *(lambda row, gap=gap: gap.join(map(str, row)) for gap in ",;\t |"),
        lambda row: "| " + " | ".join(map(str, row)) + " |",
        lambda row: "".join(f"{cell:>14}" for cell in row),
        lambda row: json.dumps(dict(zip(("id", "name", "total", "date"), row, strict=False))),
    ]
    for number in range(160):
        chosen, form = rng.choices(columns, k=rng.randint(3, 8)), rng.choice(forms)
        rows = (form([column() for column in chosen]) for _ in range(40))
        yield Text("numbers", f"table {number}", rng.choice(["\n", "\n", "\r\n"]).join(rows))
    for number in range(24):
        filled, gap = rng.choice([0.02, 0.1, 0.3]), rng.choice(",,;\t")
        cells = (
            [rng.randrange(99) if rng.random() < filled else "" for _ in range(40)]
            for _ in range(30)
        )
        yield Text("numbers", f"sparse {number}", "\n".join(gap.join(map(str, r)) for r in cells))
    for number in range(40):
        encode = (base64.b64encode, base64.encodebytes, base64.b16encode, base64.b32encode)
        yield Text("base64", f"bytes {number}", encode[number % 4](rng.randbytes(900)).decode())


def odd(texts, seed):
    """What no one would write, for the bounds. Some of it is `texts`, spoiled."""
    rng = random.Random(seed)

    def drawn(alphabet, length=400):
        return "".join(rng.choices(alphabet, k=length))

    lower, marks = string.ascii_lowercase, string.punctuation
    alphabets = [lower, lower + " " * 5, lower.upper(), string.ascii_letters, string.printable]
    alphabets += [marks, marks + " " * 9, " \t\r\n", " \n", "ACGT", "acgt", "ACDEFGHIKLMNPQRSTVWY"]
    alphabets += ["01", "01 ", "aeiou", "etaoinshr", "0123456789abcdef", [*map(chr, range(256))]]
    found = [("random", drawn(alphabet)) for alphabet in alphabets * 4]
    for start in [*range(0, 0x3400, 64), *range(0, 0x1800, 32), *range(0x3400, 0x20400, 256)]:
        block = map(chr, range(start, start + (64 if start < 0x3400 else 256)))
        if assigned := [c for c in block if unicodedata.category(c) not in ("Cs", "Cn")]:
            found.append(("random", drawn(assigned, max(100, 2 * len(assigned)))))
    for character in [*map(chr, range(256)), *"─═█…—•\u200b\u3000\ufffd😀哈ㅋー"]:
        found += [("run", character * 300), ("run", f"{character} " * 100)]
        found.append(("run", f"{character}\n" * 100))
    for letters in itertools.permutations(lower, 2):
        found.append(("pattern", "".join(letters) * 50))
    found += [("run", (mark + gap) * 60) for mark in marks + string.digits for gap in " \t\n"]
    for text in rng.sample(texts, min(len(texts), 900)):
        start = text.text[:SHORTEST]
        found.append(("run", f"{rng.choice(text.text.split())[:20]} " * 30))
        found += [("spoiled", spoiled) for spoiled in _spoiled(start, rng)]
    return [Text(kind, repr(text[:20]), text) for kind, text in found]


def _spoiled(text, rng):
    yield "".join(rng.sample(text, len(text)))
    yield text.replace(" ", "")
    yield rng.choice([text[::-1], codecs.encode(text, "rot13")])
    yield rng.choice([text.upper(), text.encode().decode("latin-1"), " ".join(text)])
