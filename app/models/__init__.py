"""Each tool's arguments and reply. Imports only pydantic, so that the command starts fast."""
