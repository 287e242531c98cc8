"""`dlnet-cfg demo`: the real commands, run in a scratch folder against a lab that ends with them."""

import argparse
import contextlib
import io
import shlex
import signal
import sys
import tempfile
from importlib import resources
from pathlib import Path

from dlnet_cfg import lab
from dlnet_cfg.cli import main, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.report.style import Style

_LAB = Path("lab")
_ACCESS = "--access lab/access.yaml"
_PUSH = f"{_ACCESS} --state state --yes"
_HAND_EDIT = "qos map dscp 26 to traffic-class 4"


class _SurpriseError(Exception):
    pass


class _Tour:
    def __init__(self, style: Style) -> None:
        self._style = style

    def tell(self, text: str) -> None:
        output.put(f"\n{self._style(text, 'blue')}\n", sys.stdout)

    def show(self, command: str) -> None:
        output.put(f"\n{self._style(f'$ {command}', 'bold')}\n", sys.stdout)

    def run(self, command: str, expected: Exit = Exit.CLEAN, *, since: str = "") -> None:
        """`since` leaves out the output before that word. Progress is shown where it would have appeared."""
        self.show(f"dlnet-cfg {command}")
        colour = ["--color", "always"] if self._style.colour and not command.startswith("lab") else []
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(printed):
            code = main([*shlex.split(command), *colour])
        rows = printed.getvalue().splitlines(keepends=True)
        start = next((at for at, row in enumerate(rows) if since in row), 0) if code == expected else 0
        skipped = f"({start} lines of changes and exact commands left out)\n\n" if start else ""
        output.put(f"{skipped}{''.join(rows[start:])}{self._style(f'(exit {code})', 'dim')}\n", sys.stdout)
        if code != expected:
            raise _SurpriseError(f"`{command}` exited {code}, where {expected.value} was expected")


def _play(tour: _Tour) -> None:
    tour.tell("1. One uplink has lost PFC in this intent. Nothing would fail; the cluster would only be slow.")
    tour.run("lint faulty.yaml", Exit.FOUND)

    tour.tell("2. The mended intent compiles to a config for each switch and a bundle for the hosts.")
    tour.run("compile pod.yaml --out build")

    tour.tell("3. Emulated devices start on loopback, and the intent is pushed to them through NAPALM and Netmiko.")
    tour.run("lab up pod.yaml --dir lab")
    tour.run(f"push pod.yaml {_PUSH} --allow loss,flap,shared", since="Waves")
    tour.run("lab restart-jobs --dir lab")
    tour.run(f"diff pod.yaml {_ACCESS}")

    tour.tell("4. Someone changes a switch by hand.")
    tour.show(f"echo '{_HAND_EDIT}' | dlnet-cfg lab exec leaf2 --dir lab")
    lab.execute(_LAB, "leaf2", _HAND_EDIT)
    tour.run(f"diff pod.yaml {_ACCESS}", Exit.FOUND)
    tour.run(f"push pod.yaml {_PUSH} --allow shared", since="Waves")

    tour.tell("5. A new ECN threshold makes one switch drop. Its gate fails, and every device is put back.")
    tour.run("lab fault leaf2 drops-after-change --dir lab")
    tour.run(f"push tuned.yaml {_PUSH}", Exit.ROLLED_BACK)
    tour.run(f"diff pod.yaml {_ACCESS}")


def run(args: argparse.Namespace) -> Exit:
    tour = _Tour(output.style_for(args, sys.stdout))
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="dlnet-demo-") as folder, contextlib.chdir(folder):
        for name in ("pod.yaml", "faulty.yaml", "tuned.yaml"):
            Path(name).write_bytes(resources.files(__name__).joinpath(name).read_bytes())
        try:
            _play(tour)
        except (_SurpriseError, lab.LabError) as error:
            output.say(f"the demo stopped: {error}")
            return Exit.FOUND
        finally:
            lab.down(_LAB)
            signal.signal(signal.SIGTERM, previous)
    tour.tell("The lab is down. Those devices were emulated: nothing here has been run on hardware.")
    return Exit.CLEAN
