"""How the command ends."""

OK = 0
FAILED = 1
MISUSED = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


class UsageError(Exception):
    """A setting or option that cannot work. Its text is the one line that the user sees."""
