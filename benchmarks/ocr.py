"""Words found and CPU time on one thread, beside RapidOCR's defaults.

Usage: python benchmarks/ocr.py FOLDER [FILE ...], where FOLDER has the scans and truth.json.
"""

import json
import os
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.model import Page
from filecontent.readers.ocr import jobs

OTHER_SCRIPTS = {"ar", "el", "en+ru", "ko", "ru", "vi"}


def words(text):
    """Each Chinese or Japanese character counts as one."""
    return Counter(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))


def ours(path):
    return jobs.recognition(Blob.of(Payload(path.read_bytes())), Page(0), None).document.markdown()


def peer():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})
    return lambda path: "\n".join(engine(path).txts or ())


def main(folder, *only):
    cases = json.loads(Path(folder, "truth.json").read_text())
    cases = [case for case in cases if not only or case["file"] in only]
    for name, read in {"filecontent": ours, "rapidocr": peer()}.items():
        read(Path(folder, cases[0]["file"]))  # loads the models
        kinds = defaultdict(list)
        for case in cases:
            start = time.process_time() + sum(os.times()[2:4])
            found, truth = words(read(Path(folder, case["file"]))), words(case["text"])
            seconds = time.process_time() + sum(os.times()[2:4]) - start
            kind = "other scripts" if case["language"] in OTHER_SCRIPTS else case["kind"]
            kinds[kind].append(((found & truth).total() / truth.total(), seconds))
        for kind, results in kinds.items():
            recall, seconds = map(fmean, zip(*results, strict=True))
            print(f"{name:12} {kind:14} {recall:6.1%} of words {seconds:5.2f} s a page", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
