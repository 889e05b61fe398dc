"""Download roots, file names, atomic writes and links to saved files."""
