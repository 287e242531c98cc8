"""Runs a job in a fork of this process, so that its CPU time and memory are its own and start-up is paid once."""

import gc
import os
import pickle
import resource
import signal
import tempfile
import traceback
from typing import Any, NamedTuple

from tests.support import MIXED, cli


class Measured(NamedTuple):
    result: Any  # None if the job crashed or was stopped
    seconds: float
    mib: float


def warm_up():
    """Imports what most commands use, and sets the collector as the command line does."""
    cli("lint", MIXED)
    gc.set_threshold(500_000)
    gc.freeze()


def forked(job, most_seconds=60, most_bytes=resource.RLIM_INFINITY):
    with tempfile.TemporaryFile() as answer:
        if (child := os.fork()) == 0:
            try:
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
                resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
                signal.alarm(10 * most_seconds)  # a job that hangs uses no CPU
                pickle.dump(job(), answer)
                answer.flush()
            except BaseException:
                traceback.print_exc(-2)
            finally:
                os._exit(0)
        usage = os.wait4(child, 0)[2]
        answer.seek(0)
        data = answer.read()
    return Measured(pickle.loads(data) if data else None, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
