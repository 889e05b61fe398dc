import pytest

FILLER = "<p>" + "This paragraph gives the page the ordinary length of a page of a manual. " * 12 + "</p>"


@pytest.fixture
def page():
    """An HTML page with a title, some markup, and a link for each address or (address, words)."""

    def write(title, body="", *links, head=""):
        pairs = (link if isinstance(link, tuple) else (link, "More") for link in links)
        menu = "".join(f'<li><a href="{address}">{words}</a>' for address, words in pairs)
        return f"<!doctype html><title>{title}</title>{head}<h1>{title}</h1>{body}{FILLER}<ul>{menu}</ul>"

    return write


@pytest.fixture
def sitemap():
    def write(*urls, root="urlset"):
        item = "url" if root == "urlset" else "sitemap"
        items = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
        return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'

    return write
