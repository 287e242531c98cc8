"""argparse, with examples in its help, and errors that say what was probably meant."""

import argparse
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any, NoReturn

from dlnet_cfg.cli import output
from dlnet_cfg.cli.exits import Exit
from dlnet_cfg.source.mistakes import nearest, printable, shown

_HELP = ("-h", "--help")


def sentence(summary: str) -> str:
    return f"{summary[0].upper()}{summary[1:]}."


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)
        self.examples: Sequence[str] = ()  # each without the program's name
        self.synonyms: Mapping[str, str] = {}
        self.commands: Mapping[str, Parser] = {}
        self._noun = ""

    @property
    def arguments(self) -> Sequence[argparse.Action]:
        return self._actions

    def add_commands(self, noun: str) -> "argparse._SubParsersAction[Parser]":
        """The one that is chosen is stored under `noun`."""
        commands = self.add_subparsers(
            dest=noun, title=f"{noun}s", metavar=noun.upper(), required=True, parser_class=Parser
        )
        self.commands, self._noun = commands.choices, noun
        return commands

    def _shown_examples(self) -> str:
        rows = "".join(f"  dlnet-cfg {example}\n" for example in self.examples)
        return rows and f"\nexamples:\n{rows}"

    def format_help(self) -> str:
        return super().format_help() + self._shown_examples()

    def print_help(self, file: Any = None) -> None:
        output.put(self.format_help(), file or sys.stdout)

    def _refuse(self, message: str, after: str = "") -> NoReturn:
        output.put(f"{self.format_usage()}{self.prog}: error: {printable(message)}\n{after}", sys.stderr)
        self.exit(Exit.USAGE)

    def error(self, message: str) -> NoReturn:
        self._refuse(message, self._shown_examples())

    def _options(self) -> list[str]:
        return [option for argument in self.arguments for option in argument.option_strings]

    def _check_command(self, words: list[str]) -> None:
        if not words:
            self.print_help(sys.stderr)
            self.exit(Exit.USAGE)
        first, noun = words[0], self._noun
        if first in self.commands or first in self._options():
            return
        near = self.synonyms.get(first) or nearest(first, [*self.commands, *self._options()])
        later = next((word for word in words if word in self.commands), None)
        if later and not (near and first.isalpha()):
            words.remove(later)
            self._refuse(f"the {noun} comes first: {self.prog} {shlex.join([later, *words])}")
        if near or set(words).isdisjoint(_HELP):
            hint = f"Did you mean `{self.prog} {near}`?" if near else f"Choose from {', '.join(self.commands)}."
            self._refuse(f"there is no {noun} {shown(first)}. {hint}")
        self.print_help()
        self.exit()

    def _check_options(self, words: list[str]) -> None:
        """argparse would complain first of a required option that is missing, when it is only misspelt."""
        known = self._options()
        for word in takewhile(lambda word: word not in ("--", *_HELP), words):
            name = word.partition("=")[0]
            if name.startswith("--") and " " not in word and name not in known:
                near = nearest(name[2:], [option[2:] for option in known if option.startswith("--")])
                self._refuse(f"there is no option {shown(name)}." + (f" Did you mean `--{near}`?" if near else ""))

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> tuple[Any, list[str]]:
        """Leaves nothing over, so that a stray word is reported with its own command's usage."""
        words = list(sys.argv[1:] if args is None else args)
        (self._check_command if self.commands else self._check_options)(words.copy())
        parsed, stray = super().parse_known_args(words, namespace)
        if stray:
            self.error(f"unexpected argument {shown(stray[0])}")
        return parsed, []
