"""The origin and the service as real processes on loopback, and a client that costs little CPU."""

import asyncio
import compileall
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

from benchmarks.meter import Run, drive
from support.processes import ROOT, serving_process
from support.servers import closed_port


@dataclass
class Rig:
    folder: Path
    origin: str
    settings: dict[str, object]
    url: str
    pid: int
    session: aiohttp.ClientSession

    def publish(self, name: str, content: bytes) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content)
        return f"{self.origin}/pages/{name}"

    async def call(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        async with self.session.post(f"{self.url}/tools/{tool}", json=arguments) as response:
            return {"httpStatus": response.status, **await response.json()}

    async def post(self, path: str, fields: dict[str, Any]) -> str:
        """The reply's body, after its status."""
        headers = {"Accept": "application/json, text/event-stream"}
        async with self.session.post(self.url + path, json=fields, headers=headers) as response:
            return f"{response.status} {await response.text()}"

    async def drive(self, tool: str, calls: Sequence[dict[str, Any]], at_once: int = 1) -> Run:
        return await drive(calls, lambda arguments: self.call(tool, arguments), at_once, self.pid)


@asynccontextmanager
async def rig(*, origin_is_proxy: bool = False, **overrides: object) -> AsyncIterator[Rig]:
    """A search reads only public hosts, which the origin can stand in for as the proxy."""
    # As after an install. Under PYTHONDONTWRITEBYTECODE every start would pay for compiling.
    compileall.compile_dir(ROOT / "app", quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = (sys.executable, "-m", "benchmarks.origin", name)
        process = await asyncio.create_subprocess_exec(*command, cwd=ROOT, stdout=asyncio.subprocess.PIPE)
        try:
            origin = f"http://127.0.0.1:{int(await process.stdout.readline())}"
            # Saved pages name real hosts. Behind a proxy that is not there, those are neither resolved nor dialled.
            proxy = origin if origin_is_proxy else f"http://127.0.0.1:{closed_port()}"
            settings = {"bing_url": origin, "proxy": proxy} | overrides
            async with (
                serving_process(folder, **settings) as service,
                aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session,
            ):
                yield Rig(folder, origin, settings, service.url, service.process.pid, session)
        finally:
            process.kill()
            await process.wait()


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*["---"] * len(headings))


def manual(sections: int) -> bytes:
    """An ordinary documentation page, of about 1 KB a section."""
    sentence = "Valve {n} opens at {n} bar, and the <a href='/v{n}'>gauge beside it</a> shows the flow in litres. "
    body = "".join(
        f"<section class=part><h2>Valve {n}</h2>{f'<p>{sentence.format(n=n) * 3}</p>' * 3}</section>"
        for n in range(sections)
    )
    page = f"<title>Manual</title><nav><a href=/>Home</a></nav><main><h1>Manual</h1>{body}"
    return f"<!doctype html>{page}<p id=last>The zeppelin weighs 42 kg.</p></main>".encode()
