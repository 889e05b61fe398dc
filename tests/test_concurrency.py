"""The scheduler, on a loop whose clock jumps over every wait."""

import asyncio
import selectors

import pytest

from app.concurrency import Scheduler, Unfinished
from app.errors import ToolError

FAILURE = ToolError("dns", "No such host.")
NEVER = 1000


class SkippingSelector(selectors.DefaultSelector):
    now = 0

    def select(self, timeout=None):
        self.now += timeout
        return super().select(0)


def simulate(main):
    selector = SkippingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(main())


def schedule(*plans, wanted=1, **timing):
    """A plan is (seconds, result or exception, *overlaps to set). Gives the outcomes, the starts and the end."""

    async def main():
        scheduler, clock, starts = Scheduler(**{"deadline": 100} | timing), asyncio.get_running_loop().time, []

        async def work(plan):
            seconds, result, *overlaps = plan
            starts.append(clock())
            for overlap in overlaps:
                scheduler.set_overlap(overlap)
            await asyncio.sleep(seconds)
            if isinstance(result, BaseException):
                raise result
            return result

        outcomes = await scheduler.run(plans, work, wanted)
        await asyncio.sleep(0)
        assert asyncio.all_tasks() == {asyncio.current_task()}
        return outcomes, starts, clock()

    return simulate(main)


@pytest.mark.parametrize("result", ["a", None, 0])
def test_a_prompt_success_starts_nothing_else(result):
    assert schedule((1, result), (1, "b"), overlap=2) == ([result], [0], 1)


def test_a_failure_starts_the_next_at_once():
    assert schedule((1, FAILURE), (1, "b"), (1, "c"), overlap=5) == ([FAILURE, "b"], [0, 1], 2)


def test_an_earlier_task_keeps_its_place_while_patience_lasts():
    assert schedule((5, "a"), (1, "b"), (1, "c"), overlap=2, patience=6) == (["a"], [0, 2], 5)
    assert schedule((7, "a"), (1, "b"), (1, "c"), overlap=2, patience=6) == ([Unfinished(6), "b"], [0, 2], 6)


def test_an_overdue_task_runs_on_and_may_win():
    assert schedule((9, "a"), (1, FAILURE), overlap=2) == (["a"], [0, 2], 9)


def test_the_deadline_ends_tasks_and_starts_no_more():
    assert schedule(*[(NEVER, "a")] * 3, overlap=2, deadline=3) == ([Unfinished(3), Unfinished(1)], [0, 2], 3)
    assert schedule((1, "a"), deadline=0) == ([], [], 0)


def test_several_are_wanted():
    plans = (3, "a"), (1, FAILURE), (1, "c"), (1, "d")
    assert schedule(*plans, wanted=2) == (["a", FAILURE, "c"], [0, 0, 1], 3)
    assert schedule(*plans, wanted=4) == (["a", FAILURE, "c", "d"], [0] * 4, 3)
    assert schedule(*plans, wanted=0) == schedule() == ([], [], 0)


def test_an_overdue_task_is_dropped_only_if_another_can_take_its_place():
    outcomes = schedule((9, "a"), (9, "b"), (1, "c"), wanted=2, overlap=2, drop_overdue=True)
    assert outcomes == ([Unfinished(2), "b", "c"], [0, 0, 2], 9)


@pytest.mark.parametrize(("overlaps", "start"), [([1], 1), ([7], 7), ([1, 7], 7), ([0, 7], 0)])
def test_a_task_sets_its_own_overlap_until_it_is_overdue(overlaps, start):
    assert schedule((NEVER, "a", *overlaps), (1, "b"), overlap=2)[1] == [0, start]


@pytest.mark.parametrize("fault", [KeyError("secret"), TimeoutError(), asyncio.CancelledError()])
def test_an_unforeseen_exception_costs_only_its_own_task(fault, caplog):
    (first, error, last), _, _ = schedule((2, "a"), (1, fault), (1, "c"), wanted=2)
    assert (first, error.code, last) == ("a", "internal", "c")
    assert "secret" not in error.message
    assert caplog.records[0].exc_info[1] is fault


def test_cancelling_the_run_cancels_its_tasks():
    async def main():
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(1):
                await Scheduler(deadline=100).run([NEVER] * 2, asyncio.sleep, 2)
        await asyncio.sleep(0)
        return len(asyncio.all_tasks())

    assert simulate(main) == 1
