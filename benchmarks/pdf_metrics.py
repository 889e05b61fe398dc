"""The three measures of opendataloader-bench, written from their definitions: reading order, tables and headings."""

import html
import re
from dataclasses import dataclass, field
from statistics import fmean

import lxml.html  # type: ignore[import-untyped]
from apted import APTED, Config  # type: ignore[import-untyped]
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

_PAGE_MARK = re.compile(r"^\[Page \d+\]\n*", re.MULTILINE)
_TABLE = re.compile(r"^\|.*\n\|[-| :]+(?:\n\|.*)*", re.MULTILINE)


@dataclass
class _Node:
    kind: object
    text: str = ""
    children: list["_Node"] = field(default_factory=list)

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)


class _Costs(Config):  # type: ignore[misc]
    def rename(self, one: _Node, other: _Node) -> float:
        return Levenshtein.normalized_distance(one.text, other.text) if one.kind == other.kind else 1


def scores(truth: str, output: str) -> dict[str, float]:
    """Each measure that applies to a page, from 0 to 1, and their mean."""
    truth, output = (_TABLE.sub(_as_html, text) for text in (truth, _PAGE_MARK.sub("", output)))
    found = {"order": fuzz.ratio(_spaced(truth), _spaced(output)) / 100}
    for name, tree, uncounted in (("tables", _tables, 1), ("headings", _headings, 0)):
        if expected := tree(truth):
            given = tree(output)
            distance = APTED(expected, given, _Costs()).compute_edit_distance() if given else 0
            found[name] = max(0, 1 - distance / (max(expected.size(), given.size()) - uncounted)) if given else 0
    return {"overall": fmean(found.values())} | found


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _as_html(table: re.Match[str]) -> str:
    header, _, *body = (
        [html.escape(cell.strip()) for cell in line.strip()[1:-1].split("|")] for line in table[0].split("\n")
    )
    rows = [
        "".join(f"<th>{cell}</th>" for cell in header),
        *("".join(f"<td>{cell}</td>" for cell in row) for row in body),
    ]
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _tables(text: str) -> _Node | None:
    root = _Node("tables")
    for table in re.findall(r"<table.*?</table>", text, re.DOTALL):
        root.children.append(_Node("table"))
        for row in lxml.html.fromstring(table).iter("tr"):
            cells = [
                _Node((cell.get("colspan", "1"), cell.get("rowspan", "1")), _spaced(cell.text_content()))
                for cell in row
            ]
            root.children[-1].children.append(_Node("row", children=cells))
    return root if root.children else None


def _headings(text: str) -> _Node | None:
    def content(text: str) -> list[_Node]:
        return [_Node("text", _spaced(text))] if text.strip() else []

    lead, *parts = re.split(r"(?m)^#{1,6}\s+(.*)", text)
    sections = [
        _Node("heading", _spaced(title), content(body)) for title, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    return _Node("page", children=content(lead) + sections) if sections else None
