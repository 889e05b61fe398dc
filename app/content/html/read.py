"""The steps from HTML bytes to a Document."""

import turbohtml
from turbohtml import Element

from app.content.document import Document, Link, Source
from app.content.html.addresses import list_links
from app.content.html.clean import clean
from app.content.html.emptiness import is_shell, why_empty
from app.content.html.formats import write
from app.content.html.framed import framed_file
from app.content.html.main_part import choose_main_part
from app.content.html.metadata import Metadata, declared_metadata, with_byline
from app.content.html.pager import next_page
from app.content.html.parse import parse
from app.content.html.render_decision import decide
from app.content.html.scripts import Scripts
from app.content.html.selection import find_matches, gather, gather_unseen
from app.content.html.sheets import Sheets, sheet_links
from app.content.html.survey import Survey
from app.content.html.walls import find_wall, teaser_note
from app.errors import ToolError

_PROMPT_REFRESH_SECONDS = 1
_STUB_SIZE = 600
_CAPTION_SIZE = 400


def read_html(source: Source) -> Document:
    return read_tree(parse(source), source)


def links_of(tree: turbohtml.Document, source: Source) -> list[Link]:
    """The files whose digests belong in `source.linked`."""
    if source.rendered or source.status >= 400 or source.format == "links" or is_shell(tree):
        return []
    return sheet_links(tree, tree.base_url(source.url), source.url)


def read_tree(tree: turbohtml.Document, source: Source, *, judge_only: bool = False) -> Document:
    """With `judge_only`, it stops before the content is chosen and written."""
    base_url = tree.base_url(source.url)
    refresh = source.refresh or tree.meta_refresh(base_url)
    matches = find_matches(tree, source.selector) if source.selector else None
    excluded = find_matches(tree, source.exclude) if source.exclude else []
    if matches and source.exclude:
        matches = [match for match in matches if not match.closest(source.exclude)]
    following = None if judge_only else next_page(tree, base_url, source.url)
    framed = None if source.selector or source.format in ("links", "html") else framed_file(tree, base_url, source.url)

    survey, metadata = clean_and_survey(tree, source)
    page = survey.page
    # Only now, since the style sheets judge an element by its siblings too.
    for element in excluded:
        element.extract()
    document = Document("", "text/html", metadata.title, metadata.published, metadata.author, next_page=following)
    document.description = metadata.description
    document.redirect = _redirect(refresh, survey, source)
    if framed and survey.prose_size - framed.viewer_size < _CAPTION_SIZE:
        document.framed = framed.url

    if wall := find_wall(survey, metadata.title or "", source.status):
        document.failure = wall.error()
        document.render_reason = f"a browser may get past {wall.name}" if wall.browser_may_pass else None
    if source.status >= 400 and survey.scripts and why_empty(survey):
        document.render_reason = "the error page holds only scripts"

    root = page
    if matches is not None:
        root = gather(matches, page)
        survey = Survey(root, survey.scripts, is_part=True)
        if not root.text.strip() and (unseen := gather_unseen(matches, page)).text:
            root, survey = unseen, Survey(unseen, Scripts([]), is_part=True)
            document.note = "The selector matches only what readers of the page do not see."
    if document.failure is None and source.status < 400:
        _judge(document, survey, source, matched=matches != [])
    if judge_only:
        return document

    if source.format == "links":
        document.content = list_links([root], base_url)
    else:
        if matches is None:
            root, document.omitted = choose_main_part(tree, page, metadata, source.url)
        document.content, document.anchors = write(root, base_url, source.format, source.url, links=source.links)
    if document.framed and framed and framed.viewer_size:
        document.content, document.anchors = "", {}
    if not document.content and document.failure is None and source.status < 400:
        document.failure = _no_content("no links" if source.format == "links" else "no text", source)
    if source.rendered:
        document.render_reason = None
    return document


def clean_and_survey(tree: turbohtml.Document, source: Source) -> tuple[Survey, Metadata]:
    base_url = tree.base_url(source.url)
    scripts, metadata = Scripts.of(tree, source, base_url), declared_metadata(tree)
    whole = bool(source.selector) or source.format == "links"
    clean(tree, rendered=source.rendered, whole=whole, sheets=Sheets(base_url, source.linked))
    page = tree.select_one("body, frameset") or Element("body")
    return Survey(page, scripts, is_rendered=source.rendered), with_byline(metadata, tree)


def _judge(document: Document, survey: Survey, source: Source, *, matched: bool) -> None:
    """Say whether a page that is no wall is an answer, and whether a browser would get more from it."""
    lack = why_empty(survey)
    if not source.rendered:
        decision = decide(survey, source.url, is_dated=bool(document.published))
        document.render_reason = decision.reason
        document.unread = decision.unread if matched and not lack else []
    if not matched:
        advice = "Leave it out to read the main content, or use format=html to see the markup."
        document.failure = ToolError("selector_not_found", f"Nothing matches `{source.selector}`. {advice}")
        if survey.scripts:
            document.render_reason = "a script may add what the selector names"
    elif lack:
        if source.format != "links":
            document.failure = _no_content(lack, source)
        if survey.scripts:
            document.render_reason = document.render_reason or f"the page has {lack}"
    else:
        document.note = document.note or teaser_note(survey)


def _no_content(lack: str, source: Source) -> ToolError:
    subject = f"What `{source.selector}` matches" if source.selector else "The page"
    advice = "If its content comes late, name an element of it in waitFor; else try" if source.rendered else "Try"
    return ToolError("no_content", f"{subject} has {lack}. {advice} another source.")


def _redirect(refresh: tuple[float, str] | None, survey: Survey, source: Source) -> str | None:
    if refresh is None:
        return None
    delay, target = refresh
    if target.partition("#")[0] == source.url.partition("#")[0]:
        return target if why_empty(survey) else None
    is_stub = survey.core_size < _STUB_SIZE and delay <= 30
    return target if is_stub or delay <= _PROMPT_REFRESH_SECONDS else None
