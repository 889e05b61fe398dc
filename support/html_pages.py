"""Small pages for the tests of HTML reading."""

from app.content.document import Source
from app.content.html import read_html

URL = "https://example.org/docs/page.html"
MENU = "<nav><ul>" + "".join(f"<li><a href='/s/{n}'>Section {n}</a></li>" for n in range(12)) + "</ul></nav>"
FOOTER = "<footer><p>© 2026 Example Ltd. All rights reserved.</p><a href='/terms'>Terms</a></footer>"
BUNDLE = "<script src='/assets/index.js'></script>"


def prose(paragraphs=6):
    return "".join(
        f"<p>On day {n} the survey boat left the harbour at dawn, and the crew measured the depth of the channel at "
        f"{n + 20} points, finding that the winter storms had moved the sandbank further east than expected.</p>"
        for n in range(paragraphs)
    )


def page(body, title="Harbour survey", head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def site(main, **options):
    return page(f"{MENU}<main>{main}</main>{FOOTER}", **options)


def article(extra="", **options):
    return site(f"<article><h1>Harbour survey</h1>{prose(3)}{extra}{prose(6)}</article>", **options)


def read(html, url=URL, **options):
    return read_html(Source(html.encode(), url, "text/html; charset=utf-8", **options))


def convert(fragment, head="", **options):
    """A fragment's output, with no choice of main content in the way."""
    return read(page(f"<div id=part>{fragment}</div>", head=head), selector="#part", **options).content
