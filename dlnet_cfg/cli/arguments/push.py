"""The arguments of `dlnet-cfg push`."""

import argparse
import math
from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments import common
from dlnet_cfg.cli.arguments.parser import Parser
from dlnet_cfg.fabric.units import SECOND
from dlnet_cfg.source.quantities import parse_duration

_LONGEST = 12 * 3600  # devices' timers wrap at a day


def _seconds(text: str) -> float:
    try:
        seconds = 0 if text == "0" else parse_duration(text) / SECOND
    except ValueError:
        raise argparse.ArgumentTypeError("write a time with its unit, such as 30s or 2m") from None
    if seconds > _LONGEST:
        raise argparse.ArgumentTypeError(f"the most is {_LONGEST // 3600}h")
    return seconds


def _command(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the command is empty, and would always pass")
    return text


def configure(parser: Parser) -> None:
    common.add_intent(parser)
    parser.add_argument("--dry-run", action="store_true", help="show the plan and send nothing")
    course = parser.add_mutually_exclusive_group()
    course.add_argument("--save-plan", type=Path, metavar="FILE", help="write the plan for review and send nothing")
    course.add_argument("--plan", type=Path, metavar="FILE", help="push exactly this plan, if nothing has moved since")
    course.add_argument("--resume", action="store_true", help="finish a push that was cut off")
    common.add_consents(parser)
    parser.add_argument(
        "--soak",
        type=_seconds,
        metavar="TIME",
        help="how long each wave is watched (default: the intent's rollout.soak, else 5s)",
    )
    parser.add_argument(
        "--timer",
        type=lambda text: math.ceil(_seconds(text)),
        metavar="TIME",
        help="after this, a device reverts an unconfirmed wave by itself (default: enough for the plan)",
    )
    parser.add_argument("--check", type=_command, metavar="COMMAND", help="a gate of your own: it must exit 0")
    common.add_state(parser, "the journals of pushes are")
    common.add_devices(parser)
    output.add_options(parser)
    parser.examples = (
        "push pod.yaml --access access.yaml --dry-run",
        "push pod.yaml --access access.yaml --allow flap,shared",
        "push pod.yaml --access access.yaml --limit leaf01 --soak 2m",
    )
