"""Arguments that several commands share."""

import argparse
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from dlnet_cfg.transport.pool import WORKERS

if TYPE_CHECKING:
    from dlnet_cfg.rollout.plan import Consent

RISKS = {
    "loss": "traffic may drop",
    "flap": "links may bounce",
    "shared": "ports outside the intent change",
    "no-timer": "a device cannot revert by itself",
    "unsaved": "someone else's edits get saved",
}
_COMMA_OUTSIDE_RANGE = re.compile(r",(?![^\[]*\])")


def _workers(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 256):
        raise argparse.ArgumentTypeError("use a number from 1 to 256")
    return int(text)


def _patterns(text: str) -> list[str]:
    return [pattern.strip() for pattern in _COMMA_OUTSIDE_RANGE.split(text)]


def add_intent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("intent", type=Path, metavar="INTENT", help="the intent file, from `init` or `import`")


def add_devices(parser: argparse.ArgumentParser, *, limit: bool = True, access: str = "$DLNET_ACCESS") -> None:
    group = parser.add_argument_group("devices")
    group.add_argument(
        "--access", type=Path, metavar="FILE", help=f"YAML with their addresses and logins (default: {access})"
    )
    group.add_argument("--workers", type=_workers, metavar="N", help=f"how many at once (default: {WORKERS})")
    if limit:
        group.add_argument(
            "--limit",
            type=_patterns,
            action="extend",
            default=[],
            metavar="NAMES",
            help="only these: names, ranges, * patterns or roles, separated by commas",
        )


def add_state(parser: argparse.ArgumentParser, what_is: str) -> None:
    parser.add_argument(
        "--state",
        type=Path,
        default=os.environ.get("DLNET_STATE")
        or Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state", "dlnet-cfg"),
        metavar="DIR",
        help=f"where {what_is} kept (default: $DLNET_STATE, else ~/.local/state/dlnet-cfg)",
    )


def add_fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning"),
        default="error",
        help="the mildest finding that exits 1 (default: error)",
    )


def _consents(text: str) -> list["Consent"]:
    from dlnet_cfg.rollout.plan import Consent

    try:
        return [Consent(word.strip()) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(RISKS)}, separated by commas") from None


def add_consents(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask before starting; risks still need --allow")
    parser.add_argument(
        "--allow",
        type=_consents,
        action="extend",
        default=[],
        metavar="RISK,...",
        help=f"consent to these risks: {', '.join(f'{risk} ({meaning})' for risk, meaning in RISKS.items())}",
    )
