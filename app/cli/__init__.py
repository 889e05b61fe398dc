"""The `webtools` command. Each part is imported only when it is used: `--help` and every worker process start here."""

from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    from app.cli.dispatch import dispatch

    return dispatch(argv)
