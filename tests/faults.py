"""Faults that the service does not foresee."""


def failing_once(function):
    faults = [RuntimeError("unforeseen")]

    def call(*arguments, **options):
        if faults:
            raise faults.pop()
        return function(*arguments, **options)

    return call
