"""Word's fields: an instruction, which is not shown, and the result that Word last stored for it."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from app.content.formats import symbols
from app.content.formats.package import whole_number
from app.content.formats.spans import superscript
from app.content.formats.word_numbering import W, is_on, value_of

_MAX_INSTRUCTION = 4000
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:\\[hmn]\s+)*(?:"([^"]+)"|([^\s"\\]+))(?:.*?\\l\s+"([^"]+)")?', re.I)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*?\\f\s+"?([^"\\]+))?', re.I)
_BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s(.*)", re.I)
_EQUATION = re.compile(r'\s*EQ\s(?:\s*\\\*\s*(?:"[^"]*"|\w+))*(.*)', re.I)
# An innermost switch of an EQ field, with its options and arguments.
_SWITCH = re.compile(r"\\([a-z])((?:\s*\\[a-z]{2}(?:\\.|\s*-?\d+)?){0,8})\s*\(([^()]*)\)", re.I)
_MAX_SWITCHES = 20


@dataclass(slots=True)
class Field:
    form: Element | None = None
    """The `w:ffData` of a form field."""
    instruction: str = ""
    link: str = ""
    has_result: bool = False

    def instruct(self, text: str) -> None:
        self.instruction = (self.instruction + text)[:_MAX_INSTRUCTION]

    def begin_result(self) -> None:
        if found := _HYPERLINK.match(self.instruction):
            self.link = (found[1] or found[2]).strip() + (f"#{found[3]}" if found[3] else "")

    def drawn(self) -> str:
        """What Word draws for the fields that store no result."""
        if self.has_result:
            return ""
        if self.form is not None:
            return _form_value(self.form)
        if found := _SYMBOL.match(self.instruction):
            return symbols.shown(chr(int(found[1])), (found[2] or "").strip())
        if found := _EQUATION.match(self.instruction):
            text = found[1]
            for _ in range(_MAX_SWITCHES):
                text = _SWITCH.sub(_apply_switch, text)
            return text.strip().replace("⟮", "(").replace("⟯", ")")
        return found[1].strip() if (found := _BUTTON.match(self.instruction)) else ""


def _form_value(form: Element) -> str:
    if (box := form.find(f"{W}checkBox")) is not None:
        return symbols.BOXES[is_on(box.find(f"{W}checked"), is_on(box.find(f"{W}default")))]
    entries = form.findall(f"{W}ddList/{W}listEntry")
    chosen = whole_number(value_of(form, "ddList", "result") or value_of(form, "ddList", "default"), 0)
    return value_of(entries[chosen]) or "" if chosen < len(entries) else ""


def _apply_switch(switch: re.Match[str]) -> str:
    """Brackets are written as ⟮ ⟯ until all switches are done, so that the one around this is innermost next."""
    kind, options, arguments = switch[1].lower(), switch[2].lower(), re.split("[,;]", switch[3])
    if kind == "s" and "up" in options:
        # Raised letters are the pronunciation above a word.
        return superscript(switch[3]) if switch[3].strip("-+").isdecimal() else ""
    if kind == "o":
        return symbols.BOXES[True] if arguments == ["□", "√"] else "".join(arguments)
    terms = [term if term.isalnum() else f"⟮{term}⟯" for term in arguments]
    if kind == "f":
        return "/".join(terms)
    if kind == "r":
        return f"{superscript(''.join(arguments[:-1]))}√{terms[-1]}"
    return f"⟮{switch[3]}⟯" if kind == "b" else " ".join(arguments)
