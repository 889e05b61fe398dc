"""The steps from HTML bytes to a Document."""

from app.content.document import Document, Source
from app.content.html.clean import clean
from app.content.html.markdown import to_markdown
from app.content.html.parse import parse


def read_html(source: Source) -> Document:
    tree = parse(source)
    title = tree.select_one("title")
    clean(tree)
    return Document(to_markdown(tree, tree.base_url(source.url)), "text/html", title.text if title else None)
