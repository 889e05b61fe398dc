"""Each tool's arguments and reply. Imports only pydantic and msgspec, so that the command starts fast."""
