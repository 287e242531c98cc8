"""The arguments of `dlnet-cfg lab`."""

from pathlib import Path

from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser, sentence
from dlnet_cfg.lab import FAULTS


def configure(parser: Parser) -> None:
    actions = parser.add_commands("action")
    parser.examples = ("lab up pod.yaml --dir lab", "push pod.yaml --access lab/access.yaml", "lab down --dir lab")

    def add(name: str, summary: str, example: str = "", *, device: bool = False) -> Parser:
        action = actions.add_parser(name, help=summary, description=sentence(summary))
        if device:
            action.add_argument("device", metavar="DEVICE", help="its name in the intent")
        action.add_argument("--dir", type=Path, required=True, metavar="DIR", help="the lab's folder, which `up` makes")
        action.examples = (" ".join(["lab", name, *example.split(), "--dir", "lab"]),)
        return action

    common.add_intent(add("up", "start an intent's devices in the background", "pod.yaml"))
    add("down", "stop the lab")
    show = add("show", "print a device's running configuration", "leaf01", device=True)
    show.add_argument("--startup", action="store_true", help="print the saved one")
    add("exec", "apply native commands from standard input and save, as an operator would", "leaf01", device=True)
    fault = add("fault", "make a device or one of its ports misbehave", "leaf01 drops-after-change", device=True)
    fault.add_argument("kind", choices=FAULTS, metavar="KIND", help=", ".join(FAULTS))
    fault.add_argument("--port", help="the port that has the marginal optic, the stuck NIC, or the slow or pulled link")
    swap = add("swap", "swap the cables in two ports", "leaf01:Ethernet1/1 leaf01:Ethernet2/1")
    swap.add_argument("ends", nargs=2, metavar="DEVICE:PORT", help="the two ports")
    add("reboot", "restart a device from what it has saved", "leaf01", device=True)
    add("restart-jobs", "make every host's jobs take up its present settings")
    add("traffic", "print every port's counters as JSON")
