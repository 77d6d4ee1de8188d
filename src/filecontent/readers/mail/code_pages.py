"""The numbers by which Windows names encodings."""

from __future__ import annotations

OF_WINDOWS = {874, 932, 936, 949, 950, *range(1250, 1259)}

# Each of the Internet's, with its name and the page in which Windows keeps the same script.
_OF_THE_INTERNET = {
    20127: ("ascii", 1252),
    20866: ("koi8-r", 1251),
    21866: ("koi8-u", 1251),
    28591: ("latin-1", 1252),
    28592: ("iso8859-2", 1250),
    28594: ("iso8859-4", 1257),
    28595: ("iso8859-5", 1251),
    28596: ("iso8859-6", 1256),
    28597: ("iso8859-7", 1253),
    28598: ("iso8859-8", 1255),
    28599: ("iso8859-9", 1254),
    28603: ("iso8859-13", 1257),
    28605: ("iso8859-15", 1252),
    38598: ("iso8859-8", 1255),
    50220: ("iso2022-jp", 932),
    50221: ("iso2022-jp-ext", 932),
    50222: ("iso2022-jp-ext", 932),
    51932: ("euc-jp", 932),
    51949: ("euc-kr", 949),
    52936: ("hz", 936),
    54936: ("gb18030", 936),
}
_LANGUAGES = {
    874: (0x1E,),
    932: (0x11,),
    936: (0x04,),
    949: (0x12,),
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x28, 0x2F, 0x3F, 0x40, 0x44, 0x50),
    1253: (0x08,),
    1254: (0x1F, 0x2C, 0x43),
    1255: (0x0D,),
    1256: (0x01, 0x20, 0x29),
    1257: (0x25, 0x26, 0x27),
    1258: (0x2A,),
}
_IN_ANOTHER_SCRIPT = dict.fromkeys((0x0404, 0x0C04, 0x1404), 950) | dict.fromkeys(
    (0x082C, 0x0843, 0x0C1A, 0x1C1A, 0x201A, 0x281A, 0x301A), 1251
)


def charset(page: int) -> str | None:
    if page in _OF_THE_INTERNET:
        return _OF_THE_INTERNET[page][0]
    return f"cp{page}" if page else None


def nearest_of_windows(page: int) -> int:
    return _OF_THE_INTERNET[page][1] if page in _OF_THE_INTERNET else page


def of_locale(locale: int) -> int:
    """0 for no locale."""
    if not (language := locale & 0x3FF):
        return 0
    usual = next((page for page, listed in _LANGUAGES.items() if language in listed), 1252)
    return _IN_ANOTHER_SCRIPT.get(locale & 0xFFFF, usual)
