"""Matching typed commands against patterns.

A pattern is words: `a|b` is a choice, `[a b]` is optional, `<1-9>` is a number, `<0.01-60>` is a decimal with as many
places as its lower bound, `<word>`, `<ip>`, `<prefix>` and `<list>` (1,5-7) are one value, and a final `<text>` is the
rest of the line.
"""

from __future__ import annotations

import ipaddress
import itertools
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from dlnet_cfg.lab.errors import LabError

TEXT = "<text>"
_RANGE = re.compile(r"<([\d.]+)-(\d+)>")


class CommandError(LabError):
    """The switch refuses a command."""


class InvalidInputError(CommandError):
    """The switch does not know a command."""

    def __init__(self, message: str = "Invalid input") -> None:
        super().__init__(message)


class Pattern:
    def __init__(self, *forms: str) -> None:
        self._forms = [tokens for form in forms for tokens in _without_options(form)]
        firsts = {choice for tokens in self._forms for choice in tokens[0].split("|")}
        self._starts = tuple("" if first.startswith("<") else first[0] for first in firsts)

    def match(self, line: str, *, abbreviated: bool = False, at_least: int | None = None) -> list[str] | None:
        """The line's words as the switch spells them. With `at_least`, the line may stop after so many words."""
        if not line[:1].lower().startswith(self._starts):  # spares most of the work in a table of many patterns
            return None
        for tokens in self._forms:
            words = line.split(None, len(tokens) - 1 if tokens[-1] == TEXT else -1)
            if not (at_least or len(tokens)) <= len(words) <= len(tokens):
                continue
            spelt = (_spell(token, word, abbreviated) for token, word in zip(tokens, words, strict=False))
            matched = [word for word in itertools.takewhile(bool, spelt) if word]
            if len(matched) == len(words):
                return matched
        return None


def _without_options(form: str) -> Iterator[list[str]]:
    parts = re.split(r"\[(.*?)\]", form)
    choices = [("", part) if position % 2 else (part,) for position, part in enumerate(parts)]
    for choice in itertools.product(*choices):
        yield " ".join(choice).split()


@lru_cache(maxsize=8192)
def _spell(token: str, word: str, abbreviated: bool) -> str | None:
    choices = token.split("|")
    keywords = [choice for choice in choices if not choice.startswith("<")]
    if word.lower() in keywords:
        return word.lower()
    if abbreviated and len(longer := [keyword for keyword in keywords if keyword.startswith(word.lower())]) == 1:
        return longer[0]
    values = (_value(choice, word) for choice in choices if choice.startswith("<"))
    return next(filter(None, values), None)


def _value(kind: str, word: str) -> str | None:
    if bounds := _RANGE.fullmatch(kind):
        places = len(bounds[1].partition(".")[2])
        shape = rf"[0-9]{{1,12}}(\.[0-9]{{1,{places}}})?" if places else "[0-9]{1,12}"
        if re.fullmatch(shape, word) and Decimal(bounds[1]) <= Decimal(word) <= Decimal(bounds[2]):
            return f"{Decimal(word):.{places}f}"
        return None
    if kind == "<list>":
        return word if re.fullmatch(r"[0-9]{1,4}([,-][0-9]{1,4})*", word) else None
    if kind in ("<ip>", "<prefix>"):
        try:
            ipaddress.ip_interface(word)
        except ValueError:
            return None
        return word if ("/" in word) == (kind == "<prefix>") else None
    return word
