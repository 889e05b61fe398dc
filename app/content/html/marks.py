"""Attributes that say what CSS does to an element. styles.py sets them on a static page, hidden.js in the browser."""

HIDDEN = "data-wt-hidden"
"""Its value is a Hiding."""
REVEALED = "data-wt-revealed"
"""Beside HIDDEN: an animation, or a rule for another state such as `.open` or `:hover`, shows it."""
INKLESS = "data-wt-inkless"
"""Its own text cannot be seen, although something inside it can."""
STRUCK = "data-wt-struck"
APART = "data-wt-apart"
"""On an element that is inline by its tag: `line` or `box` if it has its own, else the sides that have a gap."""
GENERATED = {"before": "data-wt-before", "after": "data-wt-after"}
"""The value of a pseudo-element's `content`."""
