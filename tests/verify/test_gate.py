"""`verify benchmark` as the --check of a push."""

import shlex

import pytest

from tests.support import COMMAND, Site, in_wave
from tests.verify.test_benchmark import perftest

pytestmark = pytest.mark.slow


def test_only_a_run_that_is_fast_and_proves_something_lets_a_push_through(tmp_path, capfd):
    with Site(tmp_path) as site:
        before, log = site.running(), tmp_path / "run.log"
        judge = shlex.join([*COMMAND, "verify", "benchmark", str(site.intent), "-"])
        gate = ("--check", in_wave(1, f"cat {shlex.quote(str(log))} | {judge}"))
        for text, said in ((perftest(100), "benchmark-slow"), (perftest(5, size=64), "inconclusive")):
            log.write_text(text)
            done = site.push(*gate)
            assert (done.code, site.running()) == (4, before), done.said
            assert said in capfd.readouterr().err
        log.write_text(perftest(390))
        site.pushed(*gate)
        assert "0 errors" in capfd.readouterr().err
