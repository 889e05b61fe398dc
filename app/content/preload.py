"""Imported by the process that workers are forked from, so that each starts with the common readers ready."""

import app.content.passages
import app.content.site.skim_html  # noqa: F401
from app.content.convert import convert
from app.content.document import Source

convert(Source(b"<h1>Ready</h1><p>A first page loads the model.</p>", "https://example.org/", "text/html"))
