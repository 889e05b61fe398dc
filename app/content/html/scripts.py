"""A page's scripts, and what the inline ones look set to do."""

import re
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Document, Element

_FETCH = re.compile(r"fetch\s*\(|XMLHttpRequest|WebSocket|EventSource|axios|\$\.(?:ajax|get|post|getJSON)\(|\)\.load\(")
_WRITE = re.compile(
    r"\.(?:(?:innerHTML|outerHTML|textContent|innerText)\s*\+?=(?!=)|(?:insertAdjacent\w+|append|appendChild|prepend"
    r"|replaceChildren|replaceWith|before|after|html|text|load|attachShadow|insertRow|render)\()"
)
_SHOW = re.compile(
    r"""\.(?:show\(|fadeIn\(|slideDown\(|hidden\s*=\s*(?:false|!1)|removeAttribute\(|classList\.(?:remove|toggle)\("""
    r"""|style\.(?:display|visibility|opacity)\s*=\s*+(?!=|["']none|["']hidden|["']?0))"""
)
_MOUNT = re.compile(r"document\.write|createApp\(|createRoot\(|new Vue\(")
_PICK = re.compile(
    r"""(?:getElementById\(\s*["'`](?P<id>[\w-]+)"""
    r"""|(?:querySelector|\$|jQuery)\(\s*["'`](?P<css>[\w#. >-]{1,80}))["'`]\s*\)"""
)
_LEAVES = re.compile(
    r"location(?<![\w$]location)(?:\.href)?\s*=(?!=)|location\.(?:replace|assign|reload)\(|\.submit\(\)"
)
_ON_SCROLL = ("IntersectionObserver", "onscroll", "'scroll'", '"scroll"', ".scroll(")
_WAITS = re.compile(r"setTimeout|setInterval|await |\.then\(")
_ON_USER_ACTION = re.compile(r"""["'](?:click|submit|input|change|keyup)["']|\.(?:click|submit)\(|onclick""")
# Longer ones are libraries and data that were pasted into the page.
_OWN_SCRIPT = 6000
_RUNS = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|text/babel|\w+-text/javascript", re.I)
_TRACKER = re.compile(
    r"analytics|googletagmanager|gtag|dataLayer|adsbygoogle|doubleclick|hm\.baidu|_hmt|cnzz|matomo|piwik|_paq|plausible"
    r"|hotjar|fbevents|cloudflareinsights|clarity\.ms"
)


@dataclass(frozen=True)
class Scripts:
    """The scripts that a browser would run, less those that only count visitors. Cleaning removes them."""

    elements: list[Element]
    on_load: str = ""

    @classmethod
    def of(cls, document: Document) -> "Scripts":
        body = document.select_one("body")
        scripts = [script for script in document.select("script") if _RUNS.fullmatch(script.attr("type") or "")]
        return cls(scripts, (body.attr("onload") if body else None) or "")

    def __bool__(self) -> bool:
        return bool(self.addresses or self.code)

    @cached_property
    def addresses(self) -> list[str]:
        return [source for script in self.elements if (source := script.attr("src")) and not _TRACKER.search(source)]

    @cached_property
    def inline(self) -> list[str]:
        texts = (self.on_load, *(script.text for script in self.elements if not script.attr("src")))
        return [text for text in texts if text.strip() and not (len(text) < 700 and _TRACKER.search(text))]

    @cached_property
    def code(self) -> str:
        return "\n".join(self.inline)

    @cached_property
    def own(self) -> list[str]:
        return [code for code in self.inline[:100] if len(code) < _OWN_SCRIPT]


def written_to(code: str) -> list[str]:
    return _picked_for(_WRITE, code)


def shown_by(code: str) -> list[str]:
    return _picked_for(_SHOW, code)


def _picked_for(action: re.Pattern[str], code: str) -> list[str]:
    """Selectors for the elements that this script picks out and then acts on, at once or through a variable."""
    actions = list(action.finditer(code))
    if not actions:
        return []
    places = {found.start() for found in actions}
    variables = {_last_word(code, place) for place in places} - {""}
    return [
        f"#{pick['id']}" if pick["id"] else pick["css"]
        for pick in _PICK.finditer(code)
        if pick.end() in places or _assigned_to(code, pick.start()) in variables
    ][:20]


def _last_word(code: str, end: int) -> str:
    return re.split(r"[^\w$]", code[max(0, end - 40) : end])[-1]


def _assigned_to(code: str, start: int) -> str | None:
    before = code[max(0, start - 60) : start].removesuffix("document.").rstrip()
    return _last_word(target := before[:-1].rstrip(), len(target)) if before.endswith("=") else None


def defined_elements(code: str) -> list[str]:
    return re.findall(r"""customElements\.define\(\s*["']([\w-]+)""", code)


def writes_in_place(code: str) -> bool:
    """Whether it puts text where it stands, as opposed to another script, an advertisement or today's date."""
    return "document.write" in code and not re.search(r"scr|iframe|<img|<link|Date|mailto", code, re.I)


def only_leaves(code: str) -> bool:
    """Whether it goes to another page whatever happens."""
    return len(code) < 300 and leaves(code) and not re.search(r"\bif\b|function|=>|&&|\?\s|reload", code)


def fetches(code: str) -> bool:
    return bool(_FETCH.search(code))


def gets_data_late(code: str) -> bool:
    return fetches(code) or bool(_WAITS.search(code))


def writes(code: str) -> bool:
    # The year in a copyright line is no content.
    return bool(_WRITE.search(code) or _MOUNT.search(code)) and "getFullYear" not in code


def leaves(code: str) -> bool:
    return bool(_LEAVES.search(code))


def watches_scrolling(code: str) -> bool:
    return any(word in code for word in _ON_SCROLL)


def waits_for_user(code: str) -> bool:
    return bool(_ON_USER_ACTION.search(code))
