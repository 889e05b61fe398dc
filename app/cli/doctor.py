"""`webtools doctor`."""

import asyncio
from argparse import Namespace
from pathlib import Path

from app.cli import exits
from app.cli.configure import load_settings, start_logging
from app.settings import Settings
from app.tools.doctor import Check, diagnose, table
from app.tools.services import open_services


def doctor(options: Namespace) -> int:
    settings = load_settings()
    start_logging("error")
    checks = asyncio.run(_diagnose(settings, options.save))
    print(table(checks))
    return exits.OK if all(check.ok for check in checks) else exits.FAILED


async def _diagnose(settings: Settings, save: Path | None) -> list[Check]:
    async with open_services(settings) as services:
        return await diagnose(services, save)
