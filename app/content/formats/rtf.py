"""Rich Text Format. anydoc takes no notice of hidden, deleted or raised text, so it is given a copy that has none."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from app.content.document import Document, Source
from app.content.formats import library, symbols
from app.content.formats.spans import embedded_object, superscript

_DESCRIPTION = "RTF file"
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|(?:\\'[\da-fA-F]{2})++|\\.|[{}]|[^\\{}]+", re.DOTALL)
_FONT = re.compile(r"\\f(\d{1,9})(?:\\[a-z]+-?\d* ?|\{\\\*[^{}]{0,99}\}|\s){0,30}+([^\\{};]{1,99})[;{]")
_STRUCTURE = ("{", "}", r"\*", "\\\n", "\\\r")
_SIGNS = {"tab", "line", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}
# These reset the format for their own text, but are shown only if their place is.
_ANCHORED = {"footnote", "shp", "pict", "object", "mmath"}
_CHECKBOX, _AS_BY_DEFAULT = 1, 25


class _State(NamedTuple):
    hidden: bool = False
    deleted: bool = False
    unanchored: bool = False
    raised: bool = False
    font: str | None = ""
    """A symbol font's name. None in the table of fonts, where a number declares a font and selects none."""
    fallback_size: int = 1
    depth: int = 0
    is_label: bool = False

    @property
    def is_shown(self) -> bool:
        return not (self.hidden or self.deleted or self.unanchored)


def read(source: Source, kind: str) -> Document:
    shown = "".join(_Rewriter(source.body.decode("latin-1")).tokens()).encode("latin-1")
    return library.text_document(library.parse(shown, "rtf", _DESCRIPTION), kind, _DESCRIPTION)


class _Rewriter:
    def __init__(self, rtf: str) -> None:
        self._rtf = rtf
        declared = _FONT.findall(rtf, 0, rtf.find(r"\pard") % len(rtf))
        self._fonts = {int(index): name for index, name in declared if symbols.is_symbol_font(name)}
        # An item's label is stored as it was last drawn, which is truer than anydoc's count in any script but Latin.
        self._has_labels = r"\listtext" in rtf
        self._state = _State()
        self._outer: list[_State] = []
        self._form: dict[str, int] = {}
        self._fallback = 0
        """How many of the next characters only stand in for the last Unicode one."""

    def tokens(self) -> Iterator[str]:
        position, previous = 0, ""
        while token := _TOKEN.search(self._rtf, position):
            text, word, position = token[0], token[1], token.end()
            if word == "bin":
                position += max(0, int(token[2] or 0))
            elif word:
                # The space ends the word even if the token after it is dropped.
                yield self._control(f"{text.rstrip()} ", word, int(token[2] or 1))
            elif text not in _STRUCTURE:
                yield self._text(text)
            # Old writers put \* in the middle of a group, where it does not mean that the group may be skipped.
            elif text != r"\*" or previous == "{":
                yield self._structure(text)
            previous = text if text.strip() else previous

    def _structure(self, text: str) -> str:
        self._fallback, state = 0, self._state
        if text == "{":
            self._outer.append(state)
            self._state = state._replace(is_label=False) if state.is_label else state
        elif text == "}" and self._outer:
            self._state = self._outer.pop()
            return _escaped(library.LABEL_END) + text if state.is_label else text
        return text

    def _text(self, text: str) -> str:
        is_hex = text.startswith("\\'") and len(text) > 2
        if text[0] == "\\" and not is_hex:
            is_fallback, self._fallback = self._fallback, max(0, self._fallback - 1)
            return text if self._state.is_shown and not is_fallback else ""
        text = text.replace("\r", "").replace("\n", "")
        width = 4 if is_hex else 1
        text, self._fallback = text[self._fallback * width :], max(0, self._fallback - len(text) // width)
        letters = bytes.fromhex(text.replace("\\'", "")).decode("latin-1") if is_hex else text
        # The bytes of a wide character may pass for digits.
        drawn = self._drawn(letters, can_raise=not is_hex)
        return text if drawn == letters else _escaped(drawn)

    def _drawn(self, letters: str, *, can_raise: bool = True) -> str:
        if not self._state.is_shown:
            return ""
        letters = symbols.shown(letters, self._state.font)
        return superscript(letters) if self._state.raised and can_raise else letters

    def _control(self, text: str, word: str, value: int) -> str:
        state = self._state
        match word:
            case "u":
                self._fallback = state.fallback_size
                return _escaped(self._drawn(chr(value % 0x10000)))
            case "listtext" | "pntext":
                self._state = state._replace(is_label=True)
                return _escaped(library.LABEL_START)
            case "pard" if state.is_label:
                return ""
            case "ls" if self._has_labels:
                return ""
            case "result" if state.is_shown:
                return text + _escaped(embedded_object())
            case "pn":
                return r"\*\pnrest "  # Unknown, and so skipped, with the old form of numbering that it holds.
            case "par" | "cell":
                return _escaped(library.INDENT * state.depth) + text
            case "fftype" | "ffres" | "ffdefres":
                self._form[word] = value
            case "fldrslt":
                form, self._form = self._form, {}
                if form.get("fftype") == _CHECKBOX and state.is_shown:
                    stated = form.get("ffres", _AS_BY_DEFAULT)
                    return text + _escaped(
                        symbols.BOXES[(form.get("ffdefres") if stated == _AS_BY_DEFAULT else stated) == 1]
                    )
            case _ if word in _SIGNS:
                return text if state.is_shown else ""
        self._state = _after(state, word, value, self._fonts)
        return text


def _after(state: _State, word: str, value: int, fonts: dict[int, str]) -> _State:
    match word:
        case "v":
            return state._replace(hidden=bool(value))
        case "deleted":
            return state._replace(deleted=bool(value))
        case "super" | "sub" | "nosupersub":
            return state._replace(raised=word == "super" and bool(value))
        case "fonttbl":
            return state._replace(font=None)
        case "f" if state.font is not None:
            return state._replace(font=fonts.get(value, ""))
        case "uc":
            return state._replace(fallback_size=max(0, value))
        case "plain":
            return state._replace(hidden=False, deleted=False, raised=False, font="")
        case "pard" | "ilvl":
            return state._replace(depth=min(8, value) if word == "ilvl" else 0)
    return state._replace(unanchored=True) if word in _ANCHORED and not state.is_shown else state


def _escaped(text: str) -> str:
    units = memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("h")
    return "".join([rf"\uc0\u{unit} " for unit in units])
