"""A PDF page's words and rules, turned upright."""

from __future__ import annotations

import ctypes
import math
import re
from collections import Counter

from pypdfium2 import PdfPage, raw

from ...document.layout.words import Rule, Word
from .figures import _IDENTITY, _outlines, _placed


def words_and_rules(page: PdfPage) -> tuple[list[Word], list[Rule]]:
    text_page = page.get_textpage()
    handle, count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range()
    if len(text) != count:
        text = "".join(chr(raw.FPDFText_GetUnicode(handle, at) or 32) for at in range(count))
    text = text.replace("\x02", "\ufffe")
    found = list(re.finditer(r"[^\s\ufffe]+\ufffe?", text))
    angles = (raw.FPDFText_GetCharAngle(handle, one.start()) for one in found[::10])
    votes = Counter(round(angle / math.pi * 2) % 4 for angle in angles)
    turn = 1j ** (votes.most_common(1)[0][0] if votes else 0)

    def upright(*corners: tuple[float, float]) -> tuple[float, float, float, float]:
        points = [complex(*corner) * turn for corner in corners]
        xs, ys = [point.real for point in points], [-point.imag for point in points]
        return min(xs) - origin[0], min(ys) - origin[1], max(xs) - origin[0], max(ys) - origin[1]

    origin = (0.0, 0.0)
    origin = upright(page.get_bbox()[:2], page.get_bbox()[2:])[:2]
    words, is_joined = [], False
    a, b, matrix, name = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    for one in found:
        at = one.start()
        raw.FPDFText_GetLooseCharBox(handle, at, a)
        raw.FPDFText_GetLooseCharBox(handle, one.end() - 1, b)
        raw.FPDFText_GetMatrix(handle, at, matrix)
        raw.FPDFText_GetFontInfo(handle, at, name, 128, None)
        size = abs(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(matrix.c, matrix.d)
        box = upright((a.left, a.top), (a.right, a.bottom), (b.left, b.top), (b.right, b.bottom))
        is_bold = bool(re.search(rb"(?i)bold|black|cmbx", name.value))
        words.append(Word(one[0].rstrip("\ufffe"), *box, size, is_bold, (), is_joined))
        is_joined = one[0].endswith("\ufffe")
    rules = []

    def walk(items, outer):
        for item in items:
            kind = raw.FPDFPageObj_GetType(item)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                places = range(raw.FPDFFormObj_CountObjects(item))
                walk((raw.FPDFFormObj_GetObject(item, at) for at in places), _placed(item, outer))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                for points in _outlines(item, outer):
                    box = upright(*points)
                    if min(box[2] - box[0], box[3] - box[1]) < 3:
                        rules.append(Rule(*box))
                        continue
                    for ends in zip(points, points[1:]):
                        box = upright(*ends)
                        if min(box[2] - box[0], box[3] - box[1]) < 0.5:
                            rules.append(Rule(*box))

    walk((raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page))), _IDENTITY)
    return words, [r for r in rules if max(r.right - r.left, r.bottom - r.top) > 3]
