"""Imported by the process that workers are forked from, so that each starts with the common readers ready."""

# ruff: noqa: E402

import gc

# What is built here lives as long as the process, so the collector has no need to look at it, now or on exit.
gc.disable()

import app.content.passages
import app.content.site.skim_html  # noqa: F401
from app.content.convert import convert
from app.content.document import Source

convert(Source(b"<h1>Ready</h1><p>A first page loads the model.</p>", "https://example.org/", "text/html"))
gc.freeze()
gc.enable()
