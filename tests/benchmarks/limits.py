"""What each refusal of hostile input costs, start-up aside, with 1 GiB of address space. Arguments choose cases."""

import sys
import tempfile
from pathlib import Path

from dlnet_cfg import platforms
from tests.benchmarks.forked import forked, warm_up
from tests.limits.files import CASES
from tests.limits.servers import ANSWERS, Servers, diff
from tests.support import cli

MOST_SECONDS = 2
MOST_BYTES = 1 << 30


def refuses(name, arguments, code, said):
    done, seconds, mib = forked(lambda: cli(*arguments), MOST_SECONDS + 1, MOST_BYTES)
    fault = ""
    if done is None:
        fault = "crashed, or was stopped"
    elif done.code != code or said not in done.said or "unexpected" in done.said:
        fault = f"exit {done.code}: {done.said[:200]}"
    elif seconds > MOST_SECONDS:
        fault = "too slow"
    print(f"{name:56} {seconds:5.2f} s {mib:5.0f} MiB  {fault}".rstrip(), flush=True)
    return not fault


def refuses_file(name, case):
    with tempfile.TemporaryDirectory() as folder:
        return refuses(name, forked(lambda: case.write(Path(folder))).result, case.code, case.said)


def refuses_reply(platform, name, answer):
    platforms.get(platform).driver()
    with tempfile.TemporaryDirectory() as folder, Servers(Path(folder)) as servers:
        return refuses(f"{platform}: {name}", diff(platform, servers.answering(platform, answer)), 3, answer.said)


def main(words):
    def is_chosen(name):
        return not words or any(word in name for word in words)

    warm_up()
    passed = [refuses_file(name, case) for name, case in CASES.items() if is_chosen(name)]
    passed += [refuses_reply(*key, answer) for key, answer in ANSWERS.items() if is_chosen(": ".join(key))]
    print(f"{sum(passed)} of {len(passed)} were refused clearly within {MOST_SECONDS} s")
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
