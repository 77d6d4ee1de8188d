"""The manual's generated tables. Run this file to rewrite them."""

import ast
import re
from itertools import pairwise
from pathlib import Path

from filecontent import Profile, limits
from filecontent.cli.inspect import USUAL_MODELS
from filecontent.data.media_types import from_name
from filecontent.errors import byte_size
from filecontent.readers.registry import family_of

DOCS = Path(__file__).parents[1] / "docs"
PROFILES = {
    label: Profile.of(label if label == "compatible" else model)
    for label, model in USUAL_MODELS.items()
}
FORMATS = (
    "pdf xps docx doc pptx ppt odt odp odg fodt fodp vsdx rtf epub hwp hwpx xlsx xlsm xlsb xls ods "
    "fods sqlite parquet txt md ipynb csv html eml msg mbox p7m tnef zip tar gz bz2 xz 7z "
    "png jpeg webp gif heic tiff bmp avif svg wav mp3 m4a ogg flac aac mp4 mov webm"
)
MAIN_LIMITS = (
    "MAX_FILE_BYTES",
    "MAX_EXPANDED_BYTES",
    "MAX_PAGES",
    "MAX_CELLS",
    "MAX_SECONDS",
    "MAX_MEMORY_BYTES",
)
PROVIDER_LIMITS = {
    "Context, in tokens": "context_tokens",
    "Of that, the prompt": "max_input_tokens",
    "Request": "max_request_bytes",
    "One PDF": "max_pdf_bytes",
    "PDF pages": "max_pages",
    "Documents": "max_documents",
    "Images": "max_images",
    "Images in a message": "max_images_per_message",
    "One image": "max_image_bytes",
    "Its longer side": "max_image_side",
    "Its 32-pixel patches": "max_image_patches",
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def form(mime_type, profile):
    if mime_type in profile.types:
        return "as is*" if mime_type in profile.text_only_types else "as is"
    if mime_type.startswith("video/"):
        return "transcript, frames" if profile.sees_images else "transcript, OCR"
    if mime_type.startswith("audio/"):
        hears = any(kind.startswith("audio/") for kind in profile.types)
        return "transcoded" if hears else "transcript"
    if not (family := family_of(mime_type)):
        return "refused"
    return "OCR" if family == "images" and not profile.sees_images else "converted"


def formats():
    alike = {}
    for extension in FORMATS.split():
        forms = tuple(form(from_name(f"a.{extension}"), p) for p in PROFILES.values())
        alike.setdefault(forms, []).append(extension)
    rows = [[", ".join(extensions), *forms] for forms, extensions in alike.items()]
    names = [model.partition("/")[2] for model in USUAL_MODELS.values()]
    return table(["Format", *PROFILES], [["*usual model*", *(f"*{n}*" for n in names)], *rows])


def provider_limits():
    def cell(profile, field):
        value = getattr(profile, field)
        return "" if value is None else byte_size(value) if "bytes" in field else f"{value:,}"

    limited = {label: p for label, p in PROFILES.items() if p.context_tokens}
    rows = [
        [title, *(cell(p, f) for p in limited.values())] for title, f in PROVIDER_LIMITS.items()
    ]
    many = (
        "{1:,} past {0}".format(*p.many_images) if p.many_images else "" for p in limited.values()
    )
    return table(["Limit", *limited], [*rows, ["Side, with many images", *many]])


def input_limits():
    rows = []
    for assignment, about in pairwise(ast.parse(Path(limits.__file__).read_text()).body):
        if isinstance(assignment, ast.Assign) and (name := assignment.targets[0].id) in MAIN_LIMITS:
            value = getattr(limits, name)
            shown = f"{value >> 20} MiB" if name.endswith("BYTES") else f"{value:,}"
            rows.append([f"`{name}`", shown, about.value.value])
    return table(["Name", "Value", "Counts"], rows)


def with_current_tables(text):
    def current(found):
        return f"<!-- {found[1]} -->\n{globals()[found[1].replace(' ', '_')]()}<!-- end -->"

    return re.sub(r"(?s)<!-- ([a-z ]+) -->\n.*?<!-- end -->", current, text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(with_current_tables(page.read_text("utf-8")), "utf-8")
