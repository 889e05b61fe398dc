import gc
import weakref

from app.net import budget
from app.settings import MEGABYTE


class Body:
    pass


def test_bodies_that_a_cycle_keeps_are_freed_once_they_could_add_up():
    bodies, kept = budget.BodyBudget(MEGABYTE), weakref.WeakSet()
    gc.disable()
    try:
        for _ in range(20):
            with bodies.account():
                budget.draw(10 * MEGABYTE)
                body = Body()
                body.itself = body
                kept.add(body)
        assert len(kept) <= 5
    finally:
        gc.enable()
