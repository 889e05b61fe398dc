"""The pages of one call, which may share a context."""


class PageGroup:
    """One for each call that reads several pages.

    Those of one origin, policy and headers that are rendered together share a cache, connections and cookies.
    """
