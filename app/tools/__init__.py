"""One module per tool: its steps, and nothing of how it is served."""

WORKER_PRELOAD = ("app.content.preload",)
