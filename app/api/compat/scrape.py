"""Firecrawl's scrape options, and the document that they ask for."""

import re
from dataclasses import replace
from typing import Annotated, Final

from pydantic import BeforeValidator, Field, NonNegativeFloat, field_validator, model_validator

from app.api.compat.caller import Caller, shortfall, side_by_side
from app.api.compat.protocol import Json, Options, not_applied, present
from app.errors import ToolError
from app.models.base import join_notes
from app.models.untidy import Headers, Phrase
from app.reading import Page, View

_FORMATS: Final = ("markdown", "html", "screenshot", "links")
_WHOLE_PAGE = "body"
_LISTED_URL = re.compile(r"^- (?:<(\S+)>|\[.*\]\((\S+)\))$", re.MULTILINE)
# Options that change the answer unless they have one of these values.
_NOT_APPLIED: dict[str, tuple[object, ...]] = {
    "mobile": (False,),
    "viewport": (),
    "location": ({},),
    "blockAds": (True,),
    "removeBase64Images": (True,),
    "skipTlsVerification": (False,),
    "proxy": ("basic", "auto"),
    "parsers": (["pdf"], [{"type": "pdf"}]),
}
# A reply that ignored one of these would be another page, or would break a promise.
_REFUSED = ("actions", "profile", "lockdown", "zeroDataRetention", "redactPII", "checkPromptInjection")


def _type_of(value: object) -> object:
    return value.get("type") if isinstance(value, dict) else value


Types = Annotated[tuple[Annotated[Phrase, BeforeValidator(_type_of)], ...], Field(max_length=20)]
"""Firecrawl names a format, source or category by a string, or by an object's `type`."""
Phrases = Annotated[tuple[Phrase, ...], Field(max_length=100)]


class ScrapeOptions(Options):
    formats: Types = ()
    only_main_content: bool = True
    include_tags: Phrases = ()
    exclude_tags: Phrases = ()
    headers: Headers = Field(default_factory=dict)
    wait_for: NonNegativeFloat | Phrase = Field(0, union_mode="left_to_right")
    """Milliseconds, or a selector."""
    timeout: NonNegativeFloat = 0
    """Milliseconds."""

    @field_validator("formats")
    @classmethod
    def _one_is_supported(cls, formats: tuple[str, ...]) -> tuple[str, ...]:
        if formats and set(formats).isdisjoint(_FORMATS):
            raise ValueError(f"{', '.join(formats)} is not supported. It takes {', '.join(_FORMATS)}")
        return formats

    @model_validator(mode="after")
    def _nothing_is_refused(self) -> "ScrapeOptions":
        if refused := self.among(*_REFUSED):
            raise ValueError(f"{', '.join(refused)} is not supported. Leave it out")
        return self

    @property
    def views(self) -> dict[str, View]:
        """By format. The first is the one whose failure fails the scrape."""
        shared = View(
            selector=", ".join(filter(None, self.include_tags)) or (None if self.only_main_content else _WHOLE_PAGE),
            render="always" if self.wait_for else "auto",
            wait_for=self.wait_for if isinstance(self.wait_for, str) else None,
            exclude=", ".join(filter(None, self.exclude_tags)) or None,
            headers=tuple(sorted((name.lower(), value) for name, value in self.headers.items())),
        )
        return {name: replace(shared, format=name) for name in _FORMATS if name in (self.formats or ["markdown"])}

    @property
    def warning(self) -> str | None:
        extra = self.model_extra or {}
        unmet = [f"the {name} format" for name in self.formats if name not in _FORMATS]
        unmet += [name for name, harmless in _NOT_APPLIED.items() if name in extra and extra[name] not in harmless]
        timed = self.wait_for and not isinstance(self.wait_for, str)
        return join_notes(
            not_applied(unmet), "waitFor: the page was read once it had settled, not at a set time." if timed else None
        )


async def scrape(url: str, options: ScrapeOptions, caller: Caller, deadline: float, *, found: bool = False) -> Json:
    views = options.views

    async def read(name: str) -> Page:
        view = views[name]
        try:
            return await caller.read(url, view, deadline, found=found)
        except ToolError as error:
            if error.code != "selector_not_found" or view.selector != _WHOLE_PAGE or view.wait_for:
                raise
        # A document such as a PDF has no body to select, and is always read whole.
        return await caller.read(url, replace(view, selector=None), deadline, found=found)

    outcomes = await side_by_side(views, read)
    page = next(iter(outcomes.values()))
    if isinstance(page, ToolError):
        raise page
    texts: Json = {}
    warnings = [options.warning, shortfall(page)]
    for name, outcome in outcomes.items():
        if isinstance(outcome, ToolError):
            warnings.append(f"No {name}: {outcome.message}")
        elif name == "links":
            texts[name] = [bare or labelled for bare, labelled in _LISTED_URL.findall(outcome.content)]
        else:
            texts[name] = outcome.content
    metadata = present(
        title=page.title,
        description=page.description,
        author=page.author,
        publishedTime=page.published,
        sourceURL=url,
        url=page.final_url,
        statusCode=200,
        contentType=page.content_type,
    )
    # Open WebUI matches `url` to the link that it asked for.
    return present(url=url, **texts, metadata=metadata, warning=join_notes(*warnings))
