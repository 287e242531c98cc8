"""What the shared options mean together."""

import argparse
import os
from pathlib import Path

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.transport.pool import WORKERS
from dlnet_cfg.workflows.scope import USAGE, Live, Saved

FIRST_ACCESS_FILE = (
    "The file can be as short as `{version: 1, defaults: {user: admin, password_env: NET_PASSWORD}}`. "
    "With no hardware, `dlnet-cfg lab up INTENT --dir lab` writes lab/access.yaml."
)


def live(args: argparse.Namespace, fallback: str | None = None) -> Live:
    access = args.access or os.environ.get("DLNET_ACCESS") or fallback
    if not access:
        fix = f"Give --access FILE, or set DLNET_ACCESS. {FIRST_ACCESS_FILE}"
        raise InputError.of(USAGE, "no access file says how to reach the devices", fix=fix)
    return Live(Path(access), args.workers or WORKERS)


def forbid(args: argparse.Namespace, names: tuple[str, ...], reason: str) -> None:
    """Refuses options that would be ignored."""
    for name in names:
        value = getattr(args, name)
        if value is not None and value is not False and value != []:
            raise InputError.of(USAGE, f"--{name.replace('_', '-')} has no effect {reason}", fix="Leave it out.")


def source(args: argparse.Namespace) -> Saved | Live:
    if args.configs is None:
        return live(args)
    forbid(args, ("access", "workers"), "with --configs")
    return Saved(args.configs)
