"""Download roots, transfers, file names, atomic writes and links to saved files."""
