import threading

from dlnet_cfg.transport import pool
from dlnet_cfg.transport.errors import UnreachableError


def test_a_job_that_overruns_gives_up_its_place_and_its_late_answer_is_dropped():
    release, late = threading.Event(), threading.Event()

    def job(name):
        if name == "slow":
            release.wait()
            late.set()
        else:
            release.set()
            late.wait()
        return 1 / (name != "broken")

    results = list(pool.within({"slow": 0.01, "sound": 60, "broken": 60}, job, workers=1))
    assert [(name, type(result)) for name, result in results] == [
        ("slow", UnreachableError),
        ("sound", float),
        ("broken", UnreachableError),
    ]
