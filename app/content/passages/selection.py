"""Which passages a reply holds, and how it shows them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from app.content.passages.scores import Query, Scores
from app.content.passages.split import Passage, split

_END = "\n\n[…]"
_LONGEST_PASSAGE = 1200
# Of the best score. Passages this good are all wanted, and those this weak never are.
_AS_GOOD, _WEAKEST = 0.9, 0.25
# A reply of this length just takes one more passage of 400 characters that scores 0.6 of the best.
_USUAL_LENGTH = 1850
# How much of what follows the best passage comes with it: more where it starts a definition or a section.
_SEQUEL, _BODY = 400, 700


@dataclass(frozen=True, slots=True)
class _Part:
    """A passage as it is shown."""

    kind: str
    offset: int
    text: str
    joint: str
    """What stands between it and the next passage."""
    opening: str = ""
    closing: str = ""


@dataclass(frozen=True, slots=True)
class Selection:
    """The passages that answer a query, without the rest of their page."""

    groups: list[list[int]]
    """Best first: a passage, and then what it cannot be read without, the nearest first."""
    parts: dict[int, _Part]
    last: int
    """The index of the page's last passage."""
    coverage: float
    """The share of the query's words that the best passage has."""

    @property
    def offset(self) -> int:
        """Where the best passage starts."""
        return self.parts[self.groups[0][0]].offset

    def need(self, *, best_only: bool = False) -> int:
        """The room in which `render` leaves nothing out."""
        chosen: set[int] = set()
        need = len(_END)
        for group in self.groups[:1] if best_only else self.groups:
            need += self._cost(set(group) - chosen, chosen)
            chosen.update(group)
        return need

    def render(self, room: int) -> str:
        """As many as fit, in page order. Each stretch is marked with its offset."""
        chosen: set[int] = set()
        room -= len(_END)
        for group in self.groups:
            # The best is worth returning even where not all that goes with it fits.
            for size in [len(group)] if chosen else range(len(group), 0, -1):
                new = set(group[:size]) - chosen
                if (cost := self._cost(new, chosen)) <= room:
                    chosen |= new
                    room -= cost
                    break
        return "".join(self._write(sorted(chosen))).lstrip("\n")

    def _cost(self, new: set[int], chosen: set[int]) -> int:
        """The most that these passages can add to a reply."""
        cost = 0
        for index in new:
            part = self.parts[index]
            cost += len(part.text) + max(len(part.joint), len(part.closing))
            if index - 1 not in new and index - 1 not in chosen:
                cost += len(f"\n| {_mark(part.offset)} |\n{part.opening}")
        return cost

    def _write(self, chosen: list[int]) -> Iterator[str]:
        runs: list[list[_Part]] = []
        for place, index in enumerate(chosen):
            if not place or chosen[place - 1] != index - 1:
                runs.append([])
            runs[-1].append(self.parts[index])
        for place, (*others, last) in enumerate(runs):
            first = others[0] if others else last
            if first.kind == "row" and place and runs[place - 1][-1].kind in ("head", "row"):
                yield f"\n| {_mark(first.offset)} |\n"
            elif all(part.kind == "heading" for part in runs[place]) and place + 1 < len(runs):
                yield "\n\n"
            else:
                yield f"\n\n{_mark(first.offset)}\n\n"
            yield first.opening
            yield from (part.text + part.joint for part in others)
            yield last.text.rstrip("\n") + last.closing
        if chosen and chosen[-1] < self.last:
            yield _END


def best_passages(content: str, query: str, max_length: int) -> str | None:
    """The best passages in page order, under their headings. None if nothing matches."""
    selection = select_passages(content, query, max_length, max_length)
    return (selection and selection.render(max_length)) or None


def select_passages(content: str, query: str, room: int, least_room: int) -> Selection | None:
    """Stops where relevance falls off, or at `room`. The page is cut so that a passage also fits in `least_room`."""
    passages = split(content, min(_LONGEST_PASSAGE, max(1, least_room // 2)))
    judge = Scores(passages, Query(query))
    if not (scores := judge.all()):
        return None
    best, spent = max(scores, key=scores.__getitem__), 0
    shares = {index: score / scores[best] for index, score in scores.items()}
    # What stands near the best passage, under the same title, often completes or corrects it.
    for index in shares:
        if index != best and passages[index].above == passages[best].above and passages[best].kind != "row":
            shares[index] += shares[index] * (1 - shares[index]) / math.sqrt(abs(index - best))
    groups: list[list[int]] = []
    parts: dict[int, _Part] = {}
    for index, share in sorted(shares.items(), key=lambda item: (-item[1], item[0])):
        if spent > room or share < _WEAKEST:
            break
        new = (passages[other] for other in _with_context(passages, index) if other not in parts)
        if not _is_worth(share, sum(passage.end - passage.start for passage in new), spent):
            continue
        more = 0 if index != best else _BODY if index - 1 in passages[index].above else _SEQUEL
        for taken in (index, *_sequel(passages, index, more), *(_opening(passages, index) if index == best else ())):
            groups.append(_with_context(passages, taken))
            for other in set(groups[-1]) - parts.keys():
                parts[other] = _part(content, passages, other)
                spent += len(parts[other].text)
    return Selection(groups, parts, len(passages) - 1, judge.coverage(best))


def _is_worth(share: float, length: int, spent: int) -> bool:
    """The chance of holding the answer falls steeply with the score, and must pay for a reply that grows."""
    return share >= _AS_GOOD or (share / 0.6) ** 4 >= (length + 200) / 600 * (spent / _USUAL_LENGTH) ** 4


def _with_context(passages: list[Passage], index: int) -> list[int]:
    passage = passages[index]
    return [index, *([] if passage.lead_in is None else [passage.lead_in]), *reversed(passage.above)]


def _opening(passages: list[Passage], index: int) -> Iterator[int]:
    """The first words of the definition that a passage is in, which say what the term is."""
    for term in passages[index].above:
        first = passages[term + 1]
        if passages[term].kind == "term" and first.kind == "prose" and first.end - first.start <= _SEQUEL:
            yield term + 1


def _sequel(passages: list[Passage], index: int, room: int) -> Iterator[int]:
    """What a passage introduces, or `room` characters more of its section or definition."""
    for following in range(index + 1, len(passages)):
        passage = passages[following]
        if passage.kind in ("heading", "term") or (passages[index].kind == "row" and passage.lead_in != index):
            return
        room -= passage.end - passage.start
        if room < 0 and not (following == index + 1 and passages[index].leads_on):
            return
        if not passage.is_title:
            yield following


def _part(content: str, passages: list[Passage], index: int) -> _Part:
    passage = passages[index]
    text = content[passage.start : passage.end]
    joint = content[passage.end : passages[index + 1].start] if index + 1 < len(passages) else ""
    joint = "\n\n" if len(joint) > 2 and joint.isspace() else joint
    if not (fence := passage.fence):
        return _Part(passage.kind, passage.start, text, joint)
    offset = fence.start if passage.start == fence.code_start else passage.start
    return _Part(passage.kind, offset, text, joint, content[fence.start : fence.code_start], f"\n{fence.closer}")


def _mark(offset: int) -> str:
    return f"[… offset {offset}]"
