"""Arguments in, exit code out. Each command is a module with `run`, imported only when it is used."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from dlnet_cfg.cli import arguments, output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.fabric.finding import InputError


def _run(args: argparse.Namespace) -> Exit:
    from dlnet_cfg.workflows.scope import RefusalError

    try:
        return Exit(import_module(f"{__name__}.{args.command}").run(args))
    except (InputError, RefusalError) as error:
        found, refused = error.findings, isinstance(error, RefusalError)
    from dlnet_cfg.cli.slips import explained

    output.emit_refusal(args, found if refused else explained(args, found))
    return Exit.FOUND if refused else Exit.USAGE


def _tune_process() -> None:
    """A fabric is up to a million objects that last to the end, so searching them for garbage only costs time."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # else it reads every installed package's metadata


def _prepare_streams() -> None:
    """What is redirected is UTF-8, like every file that we write. A terminal gets what it can show."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            as_it_is = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if as_it_is else "utf-8", errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _tune_process()
    words = sys.argv[1:] if argv is None else list(argv)
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    _prepare_streams()
    try:
        return int(_run(arguments.build(words[:1]).parse_args(words)))
    except InputError as error:  # the help or the refusal itself could not be written
        output.say(f"error: {error}")
        return Exit.USAGE
    except KeyboardInterrupt:
        output.say("interrupted")
        return Exit.INTERRUPTED
