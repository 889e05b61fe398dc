"""As much of CSS as decides what text a reader sees: sheets, values and the cascade, with no layout."""
