"""Each file's forms, and the most faithful one that the model accepts.

Files are taken in the order of the history, each getting what the earlier ones left of the page
and document counts. A new turn therefore changes the choice for an old one only if it must.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ..convert import (
    can_read,
    decrypted,
    is_recording,
    needs_vision,
    pdf_facts,
    read_inside,
    read_with_pictures,
    reading_for,
    registered_reader,
    transcoded,
    way_to_hear,
)
from ..data.blob import Blob
from ..data.cost import Cost
from ..data.media_types import detect, names, refusal
from ..data.payload import Payload
from ..document import markers
from ..document.losses import Loss
from ..document.model import Figure, Page
from ..document.reading import Reading
from ..errors import (
    DamagedFileError,
    DoesNotFitError,
    FileError,
    UnsupportedFileError,
    byte_size,
)
from ..models.profile import who_takes
from ..readers.registry import family_of
from .forms import File, Form, Terms


def choose(files: Sequence[File], terms: Terms) -> list[Form]:
    forms, spent = [], Cost()
    for file in _in_order(files, terms):
        forms.append(form := _best(file, terms, spent))
        spent = spent.plus(form.cost)
    return sorted(forms, key=lambda form: form.file.position) if terms.scans_first else forms


def _in_order(files: Sequence[File], terms: Terms) -> Sequence[File]:
    return sorted(files, key=lambda f: -scanned_pages(f.blob)) if terms.scans_first else files


def _best(file: File, terms: Terms, spent: Cost) -> Form:
    kind = file.blob.mime_type
    why = None if kind in terms.profile.types else _why_not_taken(kind)
    objection = None
    try:
        for form in _forms(file, terms, spent):
            if not (found := _objection(form, terms, spent)):
                return form._replace(why=(why, *form.why)) if why else _unlocked(form)
            objection, why = found, found.reason
        if objection and kind in terms.profile.types:
            advice = f"Shorten it, or choose another model{way_to_hear(kind)}"
            raise objection.retold(f"{objection.reason}. {advice}", None)
        raise UnsupportedFileError(refusal(kind) or _why_refused(kind) + way_to_hear(kind))
    except FileError as error:
        error.name = error.name or file.name
        raise


def _forms(file: File, terms: Terms, spent: Cost) -> Iterator[Form]:
    """The most faithful first. Each is made only if those before it will not do."""
    kind = file.blob.mime_type
    if kind in terms.profile.types:
        if family_of(kind) != "images":
            yield _native(file, terms)
        # A registered reader is for the models that do not take the image.
        elif registered_reader(kind) or _is_one_photo(file, terms):
            image = Figure(Page(0), label="image", is_page=True)
            around = markers.of_file(file.blob, Reading((image,)))
            yield Form(file, Cost(), parts=(image,), markers=around)
    elif is_recording(kind) and (sound := _transcoded(file, terms)):
        yield sound
    if can_read(kind):  # an image is read as one picture, which goes unchanged if it may
        yield converted(file, terms, spent)


def _is_one_photo(file: File, terms: Terms) -> bool:
    """Then reading it would tell nothing. A member is read, so that its damage is explained."""
    is_attached = len(file.position) == 1 and file.position not in terms.recognised
    return is_attached and file.blob.mime_type == names.JPEG


def _native(file: File, terms: Terms) -> Form:
    kind, payload = str(file.blob.mime_type), file.blob.payload
    cost = Cost(
        size=0 if terms.uploads(kind, payload.size) else payload.size,
        pages=pdf_facts(file.blob).pages if kind == names.PDF else 0,
        documents=not kind.startswith(("audio/", "video/")),
    )
    return Form(file, cost, payload)


def _transcoded(file: File, terms: Terms) -> Form | None:
    """Sound for a model that takes it in other formats, if it is small enough in one of them."""
    profile, kind = terms.profile, str(file.blob.mime_type)
    types = frozenset(taken for taken in profile.types if taken.startswith("audio/"))
    if not (types and kind.startswith("audio/") and can_read(kind)) or registered_reader(kind):
        return None
    if terms.dry:
        sound = Blob(Payload(b"\0"), min(types))
        why = "it would be converted to a format that the model takes, or transcribed if too long"
    else:
        in_request = profile.max_request_bytes and profile.max_request_bytes * 3 // 4
        most = min(filter(None, (profile.max_file_bytes, in_request)), default=None)
        try:
            sound = transcoded(file.blob, types, most)
        except (DoesNotFitError, DamagedFileError):  # a transcript can say what is missing
            return None
        why = f"converted to {sound.mime_type}"
    form = _native(file._replace(blob=sound), terms)
    return form._replace(file=file, transcoding=sound, why=(why,))


def _unlocked(form: Form) -> Form:
    if not (form.payload and form.cost.pages and pdf_facts(form.file.blob).is_encrypted):
        return form
    why = "its encryption, which needs no password, was removed"
    return form._replace(payload=decrypted(form.file.blob), why=(why,))


def converted(file: File, terms: Terms, spent: Cost) -> Form:
    """The file as text, pictures and the best forms of the files inside it."""
    sees = terms.profile.sees_images
    if sees and file.position not in terms.recognised:
        reading = reading_for(file.blob, dry=terms.dry)
    else:
        reading = read_with_pictures(file.blob, ocr=terms.ocr, only_pages=sees, dry=terms.dry)
    if reading.pages and not sees:
        raise needs_vision(file.blob, reading.pages, ocr=terms.ocr)
    members = [
        File(part, file.image_options, file.message, (*file.position, at))
        for at, part in enumerate(reading.parts)
        if isinstance(part, Blob)
    ]
    cost = Cost(size=sum(len(part) for part in reading.parts if isinstance(part, str)))
    losses = list(reading.losses)
    inner: dict[int, Form | str] = {}
    for member in _in_order(members, terms):
        found = read_inside(file.name, partial(_best, member, terms, spent.plus(cost)))
        if isinstance(found, FileError):
            losses.append(Loss("files", f"{member.blob.name}: {found.reason}"))
            inner[member.position[-1]] = markers.unread(member.blob.name, found.reason)
        else:
            inner[member.position[-1]], cost = found, cost.plus(found.cost)
    parts = tuple(inner[at] if isinstance(p, Blob) else p for at, p in enumerate(reading.parts))
    if losses and len(members) == len(parts) and all(isinstance(part, str) for part in parts):
        raise UnsupportedFileError(f"the model can read nothing in it: {losses[0]}", file.name)
    is_citable = (
        not {"citations", "context", "title"}.isdisjoint(file.options)
        and family_of(file.blob.mime_type) != "images"
        and not _exceeds(spent.documents + cost.documents + 1, terms.profile.max_documents)
    )
    cost = cost.plus(Cost(documents=is_citable))
    return Form(
        file,
        cost,
        parts=parts,
        is_citable=is_citable,
        why=(reading.why,) if reading.why else (),
        losses=tuple(losses),
        markers=markers.of_file(file.blob, reading),
        is_planned=terms.dry and bool(reading.why),
        would_show_frames=terms.dry and sees and file.is_video,
    )


def _objection(form: Form, terms: Terms, spent: Cost) -> DoesNotFitError | None:
    """Why this form will not do, after what other files have `spent`."""
    if form.payload is None:
        return None
    file, cost, profile = form.file, form.cost, terms.profile
    kind, size = file.blob.mime_type, form.payload.size
    if _exceeds(pages := spent.pages + cost.pages, most := terms.max_pages):
        earlier = f", with {spent.pages} in other files," if spent.pages else ""
        why = f"its {cost.pages} pages{earlier} pass the limit of {most} pages"
        return DoesNotFitError(why, limit="max_pages", needed=pages, allowed=most)
    if detect(file.blob.payload) == names.LOCKED_OFFICE:
        return DoesNotFitError("it is encrypted")
    if file.position in terms.too_long:
        why = "as it is, the model's context has no room for it"
        return DoesNotFitError(why, limit="context_tokens", allowed=profile.context_tokens)
    if file.origin in terms.refused and can_read(kind):
        return DoesNotFitError("the provider refused it as it was")
    if _exceeds(documents := spent.documents + cost.documents, most := profile.max_documents):
        why = f"the model takes only {most} documents in a request"
        return DoesNotFitError(why, limit="max_documents", needed=documents, allowed=most)
    if kind in profile.text_only_types and can_read(kind) and not _is_only_text(file.blob):
        return DoesNotFitError("the provider's own reader may not show the model its pictures")
    limit = "max_pdf_bytes" if kind == names.PDF else "max_file_bytes"
    if _exceeds(size if kind == names.PDF else cost.size, most := getattr(profile, limit)):
        why = f"its {byte_size(size)} pass the limit of {byte_size(most)} for such a file"
        return DoesNotFitError(why, limit=limit, needed=size, allowed=most)
    if (most := profile.max_request_bytes) is not None and cost.size:
        if (encoded := form.payload.base64_size) > most:
            why = f"as base64 it passes the limit of {byte_size(most)} for a request"
            why += terms.upload_hint(file)
            return DoesNotFitError(why, limit="max_request_bytes", needed=encoded, allowed=most)
        if file.position in terms.too_heavy:
            why = f"the request passed the limit of {byte_size(most)}{terms.upload_hint(file)}"
            return DoesNotFitError(why, limit="max_request_bytes", allowed=most)
    return None


def _exceeds(value: int, limit: int | None) -> bool:
    return limit is not None and value > limit


def is_scan(form: Form) -> bool:
    """Whether OCR could stand in for its pages, be they images or a PDF that goes as it is."""
    return form.pages > 1 or bool(form.cost.pages and scanned_pages(form.file.blob))


def scanned_pages(blob: Blob) -> int:
    if (blob.mime_type or "").startswith(("audio/", "image/", "video/")):
        return 0
    try:
        reading = reading_for(blob)
    except FileError:
        return 0
    if blob.mime_type == names.PDF:
        return len(reading.pages)
    return sum(scanned_pages(part) for part in reading.parts if isinstance(part, Blob))


def _is_only_text(blob: Blob) -> bool:
    return all(isinstance(part, str) for part in reading_for(blob).parts)


def _why_not_taken(mime_type: str | None) -> str | None:
    family = family_of(mime_type)
    if family == "sheets":
        return "as text, every sheet and row arrives"
    kind = names.extension(mime_type).lstrip(".").upper() or mime_type
    is_plain = family in ("text", "images", "documents")
    return None if is_plain else f"the model's profile takes no {kind} files"


def _why_refused(mime_type: str | None) -> str:
    if mime_type is None:
        return "its type is unknown, and it is not text; if you know the type, state mime_type"
    if takers := who_takes(mime_type):
        return f"this model does not take {mime_type}; these do: {', '.join(takers)}"
    return f"this model does not take {mime_type}, and it cannot be converted to text or images"
