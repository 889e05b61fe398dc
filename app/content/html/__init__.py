"""HTML bytes in, a Document out."""

from app.content.html.read import read_html

__all__ = ["read_html"]
