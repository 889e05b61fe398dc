"""A cleaned tree as Markdown."""

from turbohtml import Markdown, Node

_OPTIONS = Markdown(escaping=Markdown.Escaping("none", asterisks=False, underscores=False))


def to_markdown(root: Node, base_url: str) -> str:
    root.resolve_links(base_url)
    return root.to_markdown(_OPTIONS)
