"""The screen on which pages are read: the browser's window, and the one that media queries are answered for."""

VIEW_WIDTH, VIEW_HEIGHT = 1280, 800
