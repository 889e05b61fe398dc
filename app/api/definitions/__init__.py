"""The tools' definitions in each client's dialect, all derived from the tools' models."""
