"""Rates of each status of evidence, for a scripted model on made-up invoices.

    python benchmarks/evidence.py [--invoices 8] [--seed 0] [--no-ocr]

Each invoice has ten fields, and goes through `Client.extraction(cite=True)` to a server on this
machine. The model gives the same answer when it is asked again.
"""

import argparse
import json
import random
import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import get_args

from filecontent import ChatMessage, Client
from filecontent.evidence.model import Status

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from make_invoices import KINDS, invented, invoice, misquoted
from servers import Server, provider_reply


def behaviours(kind, seed, claims):
    chance = random.Random(seed)
    return {
        "tells the truth": claims,
        "invents": invented(kind, seed),
        "misquotes a digit": [misquoted(claim, chance) for claim in claims],
        "true quote, wrong value": [claim._replace(value=wrong(claim)) for claim in claims],
    }


def wrong(claim):
    if claim.field == "date":
        return str(date.fromisoformat(claim.value) + timedelta(1))
    return claim.value[:-1] if isinstance(claim.value, str) else round(claim.value + 1, 2)


def statuses(server, client, file, claims, ocr):
    answer = {claim.field: claim.value for claim in claims}
    quotes = [{"field": claim.field, "quote": claim.quote} for claim in claims]
    text = json.dumps({"answer": answer, "quotes": quotes})
    server.answer = lambda request: provider_reply(request, text)
    types = {f: {"type": "string" if isinstance(v, str) else "number"} for f, v in answer.items()}
    schema = {"type": "object", "properties": types, "required": list(types)}
    asked = [ChatMessage.from_user(content_parts=["Read this invoice.", file])]
    extraction = client.extraction(asked, schema, cite=True, ocr=ocr)
    return [extraction.evidence[field].status for field in answer]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--invoices", type=int, default=8, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-ocr", action="store_true")
    arguments = parser.parse_args()
    names = get_args(Status)
    print(f"| Invoices | The model | Fields | {' | '.join(names)} |\n|---|---|{'--:|' * 5}")
    with Server() as server, Client("openai/gpt-5", base_url=server.url, api_key="none") as client:
        for kind in KINDS:
            counts = {}
            for seed in range(arguments.seed, arguments.seed + arguments.invoices):
                file, claims = invoice(kind, seed)
                for behaviour, said in behaviours(kind, seed, claims).items():
                    found = statuses(server, client, file, said, not arguments.no_ocr)
                    counts.setdefault(behaviour, Counter()).update(found)
            for behaviour, count in counts.items():
                rates = " | ".join(f"{count[name] / count.total():.0%}" for name in names)
                print(f"| {kind} | {behaviour} | {count.total()} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
