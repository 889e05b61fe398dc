"""The steps of WebFetch."""
