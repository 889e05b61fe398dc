"""The pages of one call, which may share a context."""


class PageGroup:
    """One for each call that reads several pages."""
