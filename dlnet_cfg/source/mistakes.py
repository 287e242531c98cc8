"""The words that tell a user what they mistyped."""

import difflib
import re
from collections.abc import Collection, Iterable
from itertools import islice

from dlnet_cfg.fabric.finding import Finding, Severity
from dlnet_cfg.fabric.origin import Origin

MOST_MISTAKES = 1000

_MOST_SHOWN = 80
_MOST_LISTED = 16
_MOST_COMPARED = 2000
_PADDING = re.compile("(?<![0-9])0+(?=[0-9])")


class BadValueError(ValueError):
    """`problem` completes a sentence that starts with the value, which neither it nor `fix` repeats."""

    def __init__(self, value: object, problem: str, fix: str = "") -> None:
        super().__init__(f"{shown(value)} {problem}" + (f". {fix}" if fix else ""))
        self.problem, self.fix = problem, fix


def printable(text: str) -> str:
    """With escapes for what would break a line or steer a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(value: object) -> str:
    """A value as a message names it."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    if value is None or value == "":
        return "an empty value"
    text = str(value)
    return f"`{text[:_MOST_SHOWN]}...`" if len(text) > _MOST_SHOWN else f"`{text}`"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    folded = {choice.lower(): choice for choice in islice(choices, _MOST_COMPARED)}
    word = word[:_MOST_SHOWN].lower()
    bare = _PADDING.sub("", word)
    close = [choice for choice in folded if "0" in choice + word and _PADDING.sub("", choice) == bare]
    close = close or difflib.get_close_matches(word, folded, n=1, cutoff=0.7)
    close = close or [choice for choice in folded if len(choice) == len(word) and sorted(choice) == sorted(word)]
    close = close or [choice for choice in folded if len(word) > 2 and word in choice]
    close = close or [choice for choice in folded if len(choice) > 2 and word.startswith(choice)]
    return folded[close[0]] if close else None


def suggestion(word: object, choices: Collection[str]) -> str:
    """The nearest choice; failing that all of them, if they are few."""
    if isinstance(word, str) and (near := nearest(word, choices)):
        return f"Did you mean `{near}`?"
    return f"Use one of: {', '.join(choices)}." if 0 < len(choices) <= _MOST_LISTED else ""


def mistake(rule: str, message: str, origin: Origin, fix: str = "") -> Finding:
    message = printable(message)
    return Finding(rule, Severity.ERROR, message, origin, printable(fix), subject=message)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each once, in the order of the files. Past MOST_MISTAKES, one more stands for the rest."""

    def place(finding: Finding) -> tuple[str, int, int]:
        return finding.origin[:3] if finding.origin else ("", 0, 0)

    ordered = sorted({(place(finding), finding.message): finding for finding in findings}.values(), key=place)
    if len(ordered) > MOST_MISTAKES:
        first = ordered[MOST_MISTAKES]
        message = f"there are more mistakes than the {MOST_MISTAKES:,} that are shown"
        ordered[MOST_MISTAKES:] = [mistake(first.rule, message, Origin(*place(first)), "Mend these, and run it again.")]
    return ordered
