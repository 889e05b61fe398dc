"""The tools over HTTP and MCP, and their definitions."""
