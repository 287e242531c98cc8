"""A log that shows a switch's whole configuration more than once, as before and after a change."""

import contextlib
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Reading

_HOSTNAME = re.compile(r'\bhost-?name"?:? ')
# A command typed at a prompt, or the first line that a switch prints.
_START = re.compile(
    r"^(?:[\w.@:/~-]+[#>$] ?(?:sudo )?(?:sh|nv config sh|cat |sonic-cfggen).*|! ?Command: show.*|## Last c.*"
    r"|set version .*|- header:|\{)$",
    re.M,
)
_OTHER_VIEW = re.compile(r".*(?:startup-config|\| *(?:i|inc\w*|e?grep|sec\w*|match|begin|exc\w*) )")
_MOST_COMPARED = 20


class _Copy(NamedTuple):
    start: int
    end: int
    reading: Reading[Any]


def _copies(file: str, text: str) -> Iterator[_Copy]:
    starts = [0, *(found.start() for found in _START.finditer(text)), len(text)]
    named = [span for span in pairwise(starts) if _HOSTNAME.search(text, *span)]
    for start, end in named[:_MOST_COMPARED] if len(named) > 1 else ():
        part = text[start:end]
        platform = platforms.detect(part)
        if platform and not platform.is_nic and not _OTHER_VIEW.match(part):
            with contextlib.suppress(InputError):
                reading = platform.parse({file: part})
                if reading.hostname and reading.settings:
                    yield _Copy(start, end, reading)


def once(file: str, text: str) -> str:
    """With all copies but the first blanked. Raises InputError if they disagree."""
    copies = list(_copies(file, text))
    for start, end, reading in reversed(copies[1:]):
        if (reading.hostname, reading.settings) != (copies[0].reading.hostname, copies[0].reading.settings):
            first, second = (text.count("\n", 0, at) + 1 for at in (copies[0].start, start))
            message = f"a second configuration starts here, and it differs from the one on line {first}"
            fix = "Keep only the newest, and give each device a file of its own."
            raise InputError.of("invalid-config", message, Origin(file, second), fix)
        text = text[:start] + "\n" * text.count("\n", start, end) + text[end:]
    return text
