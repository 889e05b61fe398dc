"""The `webtools` command and `redis-server` as real processes, able to reach loopback and nothing else."""

import asyncio
import json
import os
import shutil
import signal
import sys
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from support.harness import Service, loopback_environment
from support.servers import closed_port, eventually

ROOT = Path(__file__).resolve().parents[1]
WEBTOOLS = str(Path(sys.executable).with_name("webtools"))


def require(program):
    """The program's path. A test that needs a missing one is skipped, except in CI."""
    found = shutil.which(program)
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{program} is not installed")
    return found


def environment(folder, **settings):
    return {**os.environ, **loopback_environment(folder, **settings)}


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str


async def run(*command, seconds=120, **options):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*map(str, command), stdout=pipe, stderr=pipe, **options)
    try:
        stdout, stderr = await asyncio.wait_for(process.communicate(), seconds)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    return Finished(process.returncode, stdout.decode(), stderr.decode())


async def run_webtools(folder, *arguments, **settings):
    """Run the command to its end, with `folder` as its working directory."""
    return await run(WEBTOOLS, *arguments, cwd=folder, env=environment(folder, **settings))


@dataclass
class ServiceProcess(Service):
    process: asyncio.subprocess.Process
    log_file: Path

    @property
    def log(self):
        return _json_lines(self.log_file)


def _json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n")[:-1] if line.startswith("{")]


@asynccontextmanager
async def serving_process(folder, *, command=WEBTOOLS, **settings):
    """`webtools serve` on a free port. Processes given the same folder share its download root."""
    log_file = folder / f"serve-{os.urandom(4).hex()}.log"
    with log_file.open("wb") as log:
        env = environment(folder, **{"port": 0} | settings)
        process = await asyncio.create_subprocess_exec(command, "serve", cwd=folder, env=env, stdout=log, stderr=log)

    def announced():
        assert process.returncode is None, log_file.read_text("utf-8")
        return next((line["url"] for line in _json_lines(log_file) if "url" in line), None)

    async with stopping(process):
        await eventually(announced, 60)
        headers = {"Authorization": f"Bearer {settings['api_key']}"} if "api_key" in settings else {}
        limits = httpx.Limits(max_connections=None)
        async with httpx.AsyncClient(base_url=announced(), headers=headers, timeout=60, limits=limits) as client:
            (await client.get("/health")).raise_for_status()
            yield ServiceProcess(announced(), None, None, client, process, log_file)


@dataclass
class RedisProcess:
    url: str
    port: int
    process: asyncio.subprocess.Process


@asynccontextmanager
async def redis_process(folder, port=None):
    port = port or closed_port()
    command = [require("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    process = await asyncio.create_subprocess_exec(*command, cwd=folder, stdout=asyncio.subprocess.PIPE)
    async with stopping(process):
        while b"ready to accept" not in (line := await process.stdout.readline()).lower():
            assert line, "redis-server did not start"
        yield RedisProcess(f"redis://127.0.0.1:{port}", port, process)


@asynccontextmanager
async def stopping(process):
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            process.send_signal(signal.SIGTERM)
        try:
            await asyncio.wait_for(process.wait(), 20)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
