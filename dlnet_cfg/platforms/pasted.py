"""A device's output from a file, without what logs, mail and editors put round it. Every line keeps its number."""

import re
from itertools import pairwise
from pathlib import Path

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.terminal import logged_lines
from dlnet_cfg.source.text import as_seen, read_as_saved

_DATE = r"(?:[0-9]{2,4}[-/.][0-9]{2}[-/.][0-9]{2,4}[ T_]|(?:[A-Z][a-z]{2} ){1,2} ?[0-9]{1,2} )"
_TIME = rf"{_DATE}?[0-9]{{1,2}}:[0-9]{{2}}:[0-9]{{2}}(?:[.,:][0-9]+)?(?:Z|[+-][0-9:]{{4,5}})?"
# A terminal's or a job's time stamp, and a mail's quotation marks.
_MARGIN = re.compile(rf"(?:\[{_TIME}(?: [0-9]{{4}})?\]|{_TIME}):?(?:\s|$)|>(?: ?>)*(?: |$)")
_NUMBER = re.compile(r" *([0-9]{1,9})(?:[:\t ]|$)")
_HOST = re.compile(r"[A-Za-z][A-Za-z_.-]*[0-9][\w.-]*:(?= |$)")  # as pdsh and clush print it
# A switch's log message, a Markdown fence, and PowerShell's prompt.
_ASIDE = re.compile(
    r"[*.]?(?:[0-9]{4} )?[A-Z][a-z]{2} +[0-9]+ [0-9:.]{8,} .{0,120}%[\w-]+-[0-7]-\w+:| *```\w*$|PS [A-Z]:\\[^>]*>"
)
_FEWEST_LINES = 3
_OPENING = 4096  # characters
_WRAPPINGS = (
    (r"\A(?:.*\n){0,12}--- .*\n\+\+\+ .*\n@@ ", "is a diff between two versions"),
    (r'"stdout(?:_lines)?": *["\[]', "is a task's result in JSON, with the output inside it"),
    (r"(?i)^Content-Transfer-Encoding: (?:quoted-printable|base64)", "is an encoded e-mail"),
    (r"(?is)\A\s*<(?:!doctype )?html.*<pre\b", "is a web page"),
)


def read_output(path: str | Path, rule: str) -> str:
    """Raises InputError under `rule`."""
    text = "\n".join(_without_margin(logged_lines(as_seen(read_as_saved(path, rule)))))
    for pattern, problem in _WRAPPINGS:
        if re.search(pattern, text[:_OPENING], re.M):
            raise InputError.of(rule, f"{path} {problem}", Origin(str(path)), "Save the output alone, as plain text.")
    return text


def _without_margin(lines: list[str]) -> list[str]:
    filled = [line for line in lines if line]
    if len(filled) < _FEWEST_LINES:
        return lines
    if margin := _margin(filled):
        lines = [line[found.end() :] if (found := margin.match(line)) else line for line in lines]
    return _unindented(["" if _ASIDE.match(line) else line for line in lines])


def _margin(lines: list[str]) -> re.Pattern[str] | None:
    if sum(1 for line in lines if _MARGIN.match(line)) * 2 > len(lines):
        return _MARGIN
    if (host := _HOST.match(lines[0])) and all(line.startswith(host[0]) for line in lines):
        return re.compile(f"{re.escape(host[0])} ?")
    if all(line.startswith("+") for line in lines):  # a new file, copied from a pull request
        return re.compile(r"\+")
    if all(map(_NUMBER.match, lines)):
        numbers = [int(found[1]) for found in map(_NUMBER.match, lines) if found]
        # A table of queues or priorities counts up too, but not far.
        if len(numbers) > 16 and all(after == before + 1 for before, after in pairwise(numbers)):
            return _NUMBER
    return None


def _unindented(lines: list[str]) -> list[str]:
    """Lines that are all indented alike are left so: they were picked out of an output that indents them."""
    indents = {len(line) - len(line.lstrip(" ")) for line in lines if line}
    least = min(indents, default=0)
    # A first line that is deeper than a later one has lost what stood above it.
    is_whole = not next(filter(None, lines), "").startswith(" " * (least + 1))
    return [line[least:] for line in lines] if least and is_whole and len(indents) > 1 else lines
