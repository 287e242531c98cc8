"""`dlnet-cfg init`."""

import argparse
import contextlib
import shlex
import sys
from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent import editor_schema
from dlnet_cfg.source.files import save_new
from dlnet_cfg.workflows.init import SCHEMA_FILE, starter


def _offer_schema(path: Path) -> None:
    """The intent is whole without it, so nothing here fails the command."""
    schema = editor_schema.text()
    with contextlib.suppress(OSError):
        if path.is_file() and path.read_bytes() == schema.encode():
            return
    try:
        save_new(path, schema)
    except InputError as error:
        output.say(f"{error}. For this release's schema: dlnet-cfg schema --out {shlex.quote(str(path))}")
    else:
        output.say(f"Wrote {path}, for editors.")


def run(args: argparse.Namespace) -> Exit:
    text = starter(args.gpus, args.platform, args.nic)
    if args.out:
        save_new(args.out, text)
        _offer_schema(args.out.parent / SCHEMA_FILE)
        output.say(f"Wrote {args.out}. Next: dlnet-cfg lint {shlex.quote(str(args.out))}")
    else:
        output.put(text, sys.stdout)
        if sys.stdout.isatty():
            output.say("\nTo keep this, add --out FILE.")
    return Exit.CLEAN
