"""The steps of FileDownload."""
