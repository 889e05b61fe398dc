"""Bytes in, Markdown out. Nothing here does I/O."""
