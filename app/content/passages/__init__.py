"""The parts of a long page that answer a query."""

from app.content.passages.selection import Selection, best_passages, select_passages

__all__ = ["Selection", "best_passages", "select_passages"]
