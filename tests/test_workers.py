import asyncio
import json
import math
import os
import time

import psutil
import pytest

from app.errors import ToolError
from app.workers import Workers
from support.servers import eventually


@pytest.fixture
async def workers():
    pool = Workers(1, memory_mb=1024, preload=["app.content.convert"])
    yield pool
    await pool.aclose()


def gone(pid):
    return not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("job", "code"),
    [
        ((os._exit, 1), "conversion_failed"),
        ((json.loads, "{"), "conversion_failed"),
        ((bytearray, 2**31), "too_large"),
    ],
)
async def test_a_job_that_fails_does_not_stop_the_next(job, code, workers):
    if code == "too_large" and not psutil.LINUX:
        pytest.skip("memory is capped on Linux only")
    with pytest.raises(ToolError) as raised:
        await workers.run(*job)
    assert raised.value.code == code
    assert await workers.run(math.sqrt, 4) == 2


async def test_a_job_is_retried_when_its_worker_is_killed(workers):
    pid = await workers.run(os.getpid)
    job = asyncio.create_task(workers.run(time.sleep, 0.5))
    await asyncio.sleep(0.1)
    psutil.Process(pid).kill()
    assert await job is None
    assert await workers.run(os.getpid) != pid


async def test_slow_jobs_let_quick_ones_by_and_die_when_cancelled(workers):
    pid = await workers.run(os.getpid)
    slow = [asyncio.create_task(workers.run(time.sleep, 600)) for _ in range(3)]
    await asyncio.sleep(0)
    assert await workers.run(math.sqrt, 4) == 2
    for job in slow:
        job.cancel()
    await eventually(lambda: gone(pid))


@pytest.mark.parametrize(("large", "small"), [(900_000, 0), (900_000, 300_000), (300_000, 0), (3_000_000, 900_000)])
async def test_small_jobs_do_not_queue_behind_large_ones(workers, large, small):
    endless = "__import__('time').sleep(600)"
    slow = [asyncio.create_task(workers.run(eval, endless, {"body": bytes(large)})) for _ in range(20)]
    await asyncio.sleep(0)
    try:
        async with asyncio.timeout(10):
            assert await workers.run(len, bytes(small)) == small
    finally:
        for job in slow:
            job.cancel()
        await asyncio.wait(slow)


async def test_spare_workers_end_while_the_others_are_kept_busy(workers, monkeypatch):
    monkeypatch.setattr("app.workers._SPARE_SECONDS", 0.5)
    slow_pid = "__import__('time').sleep(0.4) or __import__('os').getpid()"
    pids = set(await asyncio.gather(*(workers.run(eval, slow_pid) for _ in range(4))))
    assert len(pids) > 2
    async with asyncio.timeout(10):
        while sum(not gone(pid) for pid in pids) > 2:
            await workers.run(time.sleep, 0.02)
