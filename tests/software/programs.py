"""Other people's servers as processes on loopback."""

import asyncio
import socket
from contextlib import asynccontextmanager

from support.processes import stopping
from support.servers import eventually


@asynccontextmanager
async def listening(port, *command, cwd, **options):
    """Run a server that was told to listen on `port`, and give its URL once it does."""
    log_file = cwd / "server.log"
    with log_file.open("wb") as log:
        process = await asyncio.create_subprocess_exec(*map(str, command), cwd=cwd, stdout=log, stderr=log, **options)

    def is_listening():
        assert process.returncode is None, log_file.read_text("utf-8")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    async with stopping(process):
        await eventually(is_listening, 60)
        yield f"http://127.0.0.1:{port}"
