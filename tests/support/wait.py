"""Waiting for something that another process will do."""

import time

import psutil


def until(condition, describe=lambda: "", seconds=30):
    """Return the first true value of `condition()`. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s\n{describe()}"
        time.sleep(0.01)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
