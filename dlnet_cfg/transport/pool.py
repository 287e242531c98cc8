"""Work on many devices at once."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from dlnet_cfg.transport.errors import DeviceError, UnreachableError

T = TypeVar("T")

WORKERS = 32


def attempt(job: Callable[[str], T], name: str) -> T | DeviceError:
    try:
        return job(name)
    except DeviceError as error:
        return error
    except Exception as error:
        # The libraries raise what they like, and one device's surprise must not end the others' rollback.
        return UnreachableError(f"unexpected {type(error).__name__}: {error}")


def each(names: Iterable[str], job: Callable[[str], T], workers: int = WORKERS) -> dict[str, T | DeviceError]:
    """Each device's result or failure, in the order given. One failure never stops the others."""
    ordered = list(names)
    pool = ThreadPoolExecutor(workers)
    try:
        return dict(zip(ordered, pool.map(partial(attempt, job), ordered), strict=True))
    finally:
        pool.shutdown(cancel_futures=True)


def within(
    seconds: Mapping[str, float], job: Callable[[str], T], workers: int = WORKERS
) -> Iterator[tuple[str, T | DeviceError]]:
    """Each device's result as it comes, or a failure once its job has run for its seconds.

    A socket's timeout starts anew with every byte, so it bounds nothing. A job that overruns is left behind, and holds
    neither a worker's place nor the process. It may still be running, so this is not for writes.
    """
    waiting, done = deque(seconds), SimpleQueue[tuple[str, T | DeviceError]]()
    deadlines: dict[str, float] = {}

    def work(name: str) -> None:
        done.put((name, attempt(job, name)))

    while waiting or deadlines:
        while waiting and len(deadlines) < workers:
            name = waiting.popleft()
            deadlines[name] = time.monotonic() + seconds[name]
            threading.Thread(target=work, args=(name,), daemon=True).start()
        first = min(deadlines, key=deadlines.__getitem__)
        try:
            name, result = done.get(timeout=max(0, deadlines[first] - time.monotonic()))
        except Empty:
            name, result = first, UnreachableError(f"no whole answer within {seconds[first]:g} s")
        if deadlines.pop(name, None) is not None:
            yield name, result
