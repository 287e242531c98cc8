"""`dlnet-cfg schema`."""

import argparse
import sys
from pathlib import Path

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.intent import editor_schema
from dlnet_cfg.source.files import in_the_way, unwritable, write_whole


def _write(path: Path, text: str) -> None:
    """`--out pod.yaml` is an easy slip, and must not cost the intent."""
    held = path.read_bytes().strip() if path.is_file() else b""
    if held and f'"title": "{editor_schema.TITLE}"'.encode() not in held:
        raise in_the_way(path, "exists, and is not our schema")
    write_whole(path, text)


def run(args: argparse.Namespace) -> Exit:
    if args.out is None:
        output.put(editor_schema.text(), sys.stdout)
        return Exit.CLEAN
    try:
        _write(args.out, editor_schema.text())
    except OSError as error:
        raise unwritable(args.out, error) from None
    output.say(f"Wrote {args.out}. Start each file of the intent with: # yaml-language-server: $schema=PATH")
    return Exit.CLEAN
