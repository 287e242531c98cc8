"""Arguments in, exit code out. Each command is a module with `configure` and `run`, imported only when it is used."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from dlnet_cfg.cli.exits import Exit

COMMANDS = {
    "init": "write a first intent, with comments, that lints clean",
    "import": "write an intent from saved configs or live devices",
    "lint": "check an intent, or what its devices hold, end to end",
    "review": "say what the work tree changes against a git ref, for a reviewer",
    "compile": "write each switch's configuration and each host's bundle",
    "show": "print the effective settings of an intent, a config or a host's output",
    "trace": "follow a packet between two hosts hop by hop, and the CNP's way back",
    "explain": "print a rule's page, or list the rules",
    "schema": "print the intent's JSON Schema, which gives editors completion and help",
    "diff": "compare an intent with live devices or saved configs",
    "audit": "report drift, what it costs and what a reboot would undo, for a scheduler",
    "push": "plan a change, then roll it out with a canary, gates and rollback",
    "rollback": "undo a push, finished or not",
    "runs": "list past pushes and how they ended",
    "verify": "check the cabling, the links' health, the hosts' tuning or a benchmark",
    "export": "write files for people and other tools, such as the cable list",
    "lab": "run emulated devices on loopback",
    "demo": "show the whole job on a small lab, in under a minute",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print(f"dlnet-cfg {version('dlnet-cfg')}")
        parser.exit()


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dlnet-cfg",
        description="Lossless RoCEv2 fabrics from one intent.",
        epilog="Exit codes: 0 clean or done; 1 errors, drift or a refusal; 2 bad usage or input; "
        "3 a device could not be read; 4 rolled back; 5 a device needs a person.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if name == chosen:
            import_module(f"{__name__}.{name}").configure(command)
    return parser


def _run(args: argparse.Namespace) -> Exit:
    from dlnet_cfg.cli import output
    from dlnet_cfg.fabric.finding import InputError
    from dlnet_cfg.workflows.scope import RefusalError

    try:
        return Exit(import_module(f"{__name__}.{args.command}").run(args))
    except (InputError, RefusalError) as error:
        found, refused = error.findings, isinstance(error, RefusalError)
    try:
        output.emit_refusal(args, found)
    except InputError as error:
        output.say(f"error: {error}")
        return Exit.USAGE
    return Exit.FOUND if refused else Exit.USAGE


def _tune_process() -> None:
    """A fabric is up to a million objects that last to the end, so searching them for garbage only costs time."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # else it reads every installed package's metadata


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _tune_process()
    arguments = sys.argv[1:] if argv is None else list(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return int(_run(_parser(next(iter(arguments), None)).parse_args(arguments)))
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return Exit.INTERRUPTED
