"""Fuzzes our parsers, one after another, and keeps the smallest input for each place where one crashes or hangs."""

import argparse
import contextlib
import hashlib
import io
import os
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

LONGEST = 20 << 10  # bytes
HANG = 4  # CPU seconds
MEMORY = 2 << 30


class Hang(BaseException):
    """No handler of the product's may swallow it."""


def _hang(*_):
    raise Hang


def _place(error):
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((each for each in reversed(frames) if "/dlnet_cfg/" in each.filename), frames[-1])
    module = "-".join(Path(frame.filename).with_suffix("").parts[-2:])
    return f"{module}-{frame.name.strip('<>')}-{type(error).__name__}"


class Campaign:
    """One target, in a process of its own: libFuzzer can be started once, and never returns."""

    def __init__(self, name, folder, seconds):
        self.name, self.seconds, self.target = name, seconds, TARGETS[name]
        self.inputs, self.crashes = folder / "inputs" / name, folder / "crashes" / name
        self.runs, self.smallest, self.random = 0, {}, random.Random()
        self.inputs.mkdir(parents=True, exist_ok=True)

    def add(self, seed):
        if len(seed := thinned(seed)) <= LONGEST:
            (self.inputs / f"seed-{hashlib.sha256(seed).hexdigest()[:16]}").write_bytes(seed)

    def fuzz(self):
        seeds = [*self.target.seeds(), *map(Path.read_bytes, self.inputs.glob("seed-*"))]
        for seed in seeds:
            self.add(seed)
        self.first, self.sweep = seeds[0], sweep(each for each in map(thinned, seeds) if len(each) <= LONGEST)
        self.mutator = Mutator(self.random, [*seeds, *self.target.phrases()])
        self.known, self.deadline = len(list(self.inputs.iterdir())), float("inf")
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        signal.signal(signal.SIGVTALRM, _hang)
        with (self.inputs.parent / f"{self.name}.log").open("w") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        flags = [f"-max_len={LONGEST}", "-len_control=0", "-mutate_depth=2", "-use_counters=0", "-rss_limit_mb=0"]
        atheris.Setup([sys.argv[0], str(self.inputs), *flags], self._run, custom_mutator=self._mutate)
        atheris.Fuzz()

    def _mutate(self, data, most, _seed):
        # The clock starts here, once the inputs that were known have been run.
        self.deadline = min(self.deadline, time.process_time() + self.seconds)
        draw = self.random.random()
        if draw < 0.6 and (swept := next(self.sweep, None)):
            return swept[:most]
        if draw > 0.95:
            return atheris.Mutate(data, most)
        # The first seed is sound, so its mutants get furthest.
        return self.mutator.mutated(self.first if self.random.random() < 0.3 else data)[:most]

    def _run(self, data):
        if time.process_time() > self.deadline:
            self._finish()
        self.runs += 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
            attempt(self.target, data)
        except (Exception, Hang) as error:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            self._keep(error, data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _keep(self, error, data):
        if len(data) < self.smallest.get(place := _place(error), LONGEST + 1):
            self.smallest[place] = len(data)
            self.crashes.mkdir(parents=True, exist_ok=True)
            (self.crashes / f"{place}.input").write_bytes(data)
            (self.crashes / f"{place}.txt").write_text("".join(traceback.format_exception(error)), errors="replace")

    def _finish(self):
        new = len(list(self.inputs.iterdir())) - self.known
        print(f"{self.name:20}{self.runs:9,} runs{time.process_time():5.0f} s{new:6,} new inputs", flush=True)
        for place in sorted(self.smallest):
            print(f"  {self.crashes / place}.txt", flush=True)
        os._exit(bool(self.smallest))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=float, default=30, help="of CPU for each target (default: 30)")
    parser.add_argument("--dir", type=Path, help="for inputs and crashes; name an earlier run's to carry on from it")
    args = parser.parse_args()
    if unknown := set(args.targets) - TARGETS.keys():
        parser.error(f"there is no target {min(unknown)}")
    folder = (args.dir or Path(tempfile.mkdtemp(prefix="dlnet-fuzz-"))).resolve()
    campaigns = {name: Campaign(name, folder, args.seconds) for name in TARGETS}
    if not (folder / "lab").exists():
        for name, seed in from_lab(folder / "lab"):
            campaigns[name].add(seed)
    failed = False
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in args.targets or TARGETS:
            attempt(TARGETS[name], TARGETS[name].seeds()[0])  # so that what it imports is instrumented only once
            if not (child := os.fork()):
                campaigns[name].fuzz()
            if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) not in (0, 1):
                print(f"{name} ended with status {code}; see {folder}/inputs/{name}.log", flush=True)
            failed |= code != 0
    return failed


class _Quiet(io.TextIOWrapper):
    def write(self, text):
        return len(text) if text.startswith("INFO: Instrumenting") else super().write(text)


if __name__ == "__main__":
    sys.stderr = _Quiet(sys.stderr.buffer, errors="backslashreplace", line_buffering=True)
    # It stays in force, since much of the package is imported only when it is first needed.
    atheris.instrument_imports(include=["dlnet_cfg"]).__enter__()
    from tests.fuzz.mutator import Mutator, sweep
    from tests.fuzz.seeds import from_lab, thinned
    from tests.fuzz.targets import TARGETS, attempt

    sys.exit(main())
