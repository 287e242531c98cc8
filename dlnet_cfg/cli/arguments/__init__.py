"""The command line's grammar: a module with `configure` for each command.

Help and usage errors need nothing else, so these modules import nothing slow. A function that converts a value may.
"""

import argparse
import sys
from collections.abc import Container
from importlib import import_module

from dlnet_cfg.cli import output
from dlnet_cfg.cli.arguments.parser import Parser, sentence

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
    "completion": "print a script that completes commands and options in your shell",
}

# What other tools call them.
_SYNONYMS = {
    **dict.fromkeys(("check", "validate"), "lint"),
    **dict.fromkeys(("build", "generate", "render"), "compile"),
    **dict.fromkeys(("apply", "deploy"), "push"),
    **dict.fromkeys(("undo", "revert"), "rollback"),
    "plan": "push --dry-run",
    "version": "--version",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        output.put(f"dlnet-cfg {version('dlnet-cfg')}\n", sys.stdout)
        parser.exit()


def build(detailed: Container[str] = COMMANDS) -> Parser:
    """Only the commands in `detailed` get their arguments."""
    parser = Parser(
        prog="dlnet-cfg",
        description="Lossless RoCEv2 fabrics from one intent, a YAML file that says what the fabric should be.",
        epilog="`dlnet-cfg COMMAND --help` says more. Exit codes: 0 clean or done; 1 errors, drift or a refusal; "
        "2 bad usage or input; 3 a device could not be read; 4 rolled back; 5 a device needs a person.",
    )
    parser.examples = ("demo", "init --gpus 1024 --out pod.yaml", "lint pod.yaml", "lint --configs backups/")
    parser.synonyms = _SYNONYMS
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_commands("command")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=sentence(summary))
        if name in detailed:
            import_module(f"{__name__}.{name}").configure(command)
    return parser
