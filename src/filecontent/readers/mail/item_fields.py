"""The fields that Outlook shows for an appointment, a contact, a list of contacts or a task."""

from __future__ import annotations

import struct
from datetime import timedelta

from ...document.losses import Loss
from .items import CLASS, Item, Key
from .letter import decode

_APPOINTMENT, _TASK, _ADDRESS, _PUBLIC = 0x62002, 0x62003, 0x62004, 0x20329
_CONTACT: dict[str, tuple[Key, ...]] = {
    "Name": (0x3001,),
    "Nickname": (0x3A4F,),
    "Job title": (0x3A17,),
    "Profession": (0x3A46,),
    "Department": (0x3A18,),
    "Company": (0x3A16,),
    "Office": (0x3A19,),
    "Email": ((_ADDRESS, 0x8084), (_ADDRESS, 0x8083)),
    "Email 2": ((_ADDRESS, 0x8094), (_ADDRESS, 0x8093)),
    "Email 3": ((_ADDRESS, 0x80A4), (_ADDRESS, 0x80A3)),
    "Instant messaging": ((_ADDRESS, 0x8062),),
    "Primary phone": (0x3A1A,),
    "Business phone": (0x3A08,),
    "Business phone 2": (0x3A1B,),
    "Company phone": (0x3A57,),
    "Home phone": (0x3A09,),
    "Home phone 2": (0x3A2F,),
    "Mobile phone": (0x3A1C,),
    "Car phone": (0x3A1E,),
    "Callback phone": (0x3A02,),
    "Other phone": (0x3A1F,),
    "Pager": (0x3A21,),
    "Business fax": (0x3A24,),
    "Home fax": (0x3A25,),
    "Other fax": (0x3A23,),
    "Business address": ((_ADDRESS, 0x801B),),
    "Home address": ((_ADDRESS, 0x801A),),
    "Other address": ((_ADDRESS, 0x801C),),
    "Web page": (0x3A51, (_ADDRESS, 0x802B)),
    "Personal web page": (0x3A50,),
    "Manager": (0x3A4E,),
    "Assistant": (0x3A30,),
    "Assistant's phone": (0x3A2E,),
    "Spouse": (0x3A48,),
    "Children": (0x3A58,),
}
_MAILING_ADDRESS, _MEMBERS = 0x3A15, (_ADDRESS, 0x8054)
_STATUSES = ("not started", "in progress", "complete", "waiting on someone else", "deferred")


def fields_of(item: Item) -> dict[str, str]:
    form = item.string(CLASS).lower()
    fields = {}
    if form.startswith(("ipm.contact", "ipm.distlist")):
        fields = _contact(item)
    elif form.startswith("ipm.task"):
        fields = _task(item)
    elif not form.startswith("ipm.note"):
        fields = _appointment(item)
    return fields | {"Categories": item.string((_PUBLIC, "Keywords"))}


def moment(item: Item, *keys: Key) -> str:
    return next((time.isoformat() for time in map(item.time, keys) if time), "")


def _day(item: Item, key: Key, days_later: int = 0) -> str:
    """A day is kept as its local midnight in UTC, which may fall on the day before."""
    time = item.time(key)
    return (time + timedelta(days_later, hours=12)).date().isoformat() if time else ""


def _appointment(item: Item) -> dict[str, str]:
    start, end = (_APPOINTMENT, 0x820D), (_APPOINTMENT, 0x820E)
    if item.number((_APPOINTMENT, 0x8215), 1):
        times = {"First day": _day(item, start), "Last day": _day(item, end, -1)}
    else:
        times = {"Start": moment(item, start, 0x0060), "End": moment(item, end, 0x0061)}
    repeats = item.string((_APPOINTMENT, 0x8232))
    if not repeats and item.binary((_APPOINTMENT, 0x8216)):
        item.lost.append(Loss("data", "how the appointment repeats"))
    return times | {
        "Organizer's time zone": item.string((_APPOINTMENT, 0x8234)),
        "Repeats": repeats,
        "Location": item.string((_APPOINTMENT, 0x8208)),
        "Required": item.string((_APPOINTMENT, 0x823B)),
        "Optional": item.string((_APPOINTMENT, 0x823C)),
    }


def _contact(item: Item) -> dict[str, str]:
    fields = {label: item.string(*keys) for label, keys in _CONTACT.items()}
    if (mailing := item.string(_MAILING_ADDRESS)) not in fields.values():
        fields["Mailing address"] = mailing
    fields = {label: ", ".join(value.strip().splitlines()) for label, value in fields.items()}
    return fields | {
        "Birthday": _day(item, 0x3A42),
        "Anniversary": _day(item, 0x3A41),
        "Members": ", ".join(_member(entry, item.lost) for entry in item.values(_MEMBERS)),
    }


def _member(entry: bytes, lost: list[Loss]) -> str:
    """A one-off entry: flags that end in "is Unicode", a name, a kind of address, an address."""
    pieces = entry[24:]
    if entry[23] & 0x80:
        name, _, address, *_ = pieces.decode("utf-16-le", errors="replace").split("\0")
    else:
        name, _, address, *_ = (decode(piece, None, lost) for piece in pieces.split(b"\0"))
    return name if address in name else f"{name} <{address}>"


def _task(item: Item) -> dict[str, str]:
    status = item.number((_TASK, 0x8101))
    (done,) = struct.unpack("<d", item.number((_TASK, 0x8102), 8).to_bytes(8, "little"))
    if item.number((_TASK, 0x8126), 1):
        item.lost.append(Loss("data", "how the task repeats"))
    return {
        "Start": _day(item, (_TASK, 0x8104)),
        "Due": _day(item, (_TASK, 0x8105)),
        "Status": _STATUSES[status] if status < len(_STATUSES) else "",
        "Done": f"{done:.0%}" if done else "",
        "Completed": _day(item, (_TASK, 0x810F)),
        "Owner": item.string((_TASK, 0x811F)),
    }
