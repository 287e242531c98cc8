"""YAML's syntax errors, put as what the user did."""

import re

from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.source.mistakes import mistake
from dlnet_cfg.source.node import Source
from dlnet_cfg.source.text import as_seen

CURLY_QUOTES = tuple("\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb")

_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000\ufffe\uffff]")
_RANGED_NAME = re.compile(r"""(?:[^\s,{}\[\]"']*\[[0-9][0-9,:\- ]*\])+[^\s,{}\[\]"']*""")
_REACH = 200  # characters either side of an error in which its cause is sought
_IDLE_TABS = re.compile(r"(?<![ \t])[ \t]++$|^[ \t]++(?=#)", re.M)
# What a line at fault starts with or holds, and what to say of it.
_SLIPS = (
    (r"```", "this line is Markdown, not YAML", "Remove the fences round the text."),
    (r"> ", "this line is quoted, as in an e-mail", "Remove the `> ` before each line."),
    (r" *[0-9]+\s+[\w-]+:", "this line starts with a line number", "Remove the number before each line."),
    (r" *[\u2012-\u2015\u2022\u2212] ", "a word processor has changed this list's dash", "Retype it as a hyphen: -."),
    (
        r"[^#]*[\u2018\u2019\u201c\u201d]",
        "YAML does not take curly quotes for quotes",
        'Retype them as straight ones: ".',
    ),
    (r" *(?:- )?\w+ *= ", "YAML does not take `=` after a key", "Write `key: value`."),
    (r" *\w+:[^\s:]+$", "the colon has no space after it", "Write `key: value`."),
    (r" *(?:- )?\w+: +\w[^:#]*: ", "a value that holds a colon and a space needs quotes", "Quote the value."),
)


def as_meant(text: str) -> str:
    """Without what YAML refuses though nobody can see it: odd spaces, tabs that indent nothing, an end-of-file mark."""
    text = as_seen(text).removesuffix("\x1a")
    return _IDLE_TABS.sub("", text) if "\t" in text else text


def forbidden_character(text: str, file: str, rule: str) -> Finding | None:
    """Every line of `text` ends with LF."""
    if not (match := _FORBIDDEN.search(text)):
        return None
    at = match.start()
    origin = Origin(file, text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at))
    return mistake(rule, f"the file holds the control character U+{ord(match[0]):04X}", origin, "Remove it.")


def _unquoted_range(line: str, column: int) -> re.Match[str] | None:
    names = _RANGED_NAME.finditer(line, max(column - _REACH, 0), column + _REACH)
    return next((name for name in names if name.start() <= column < name.end()), None)


def _slip(source: Source, rule: str, at: int) -> Finding | None:
    line = source.lines[at][:_REACH] if at < len(source.lines) else ""
    slips = (
        mistake(rule, message, source.origin(at, 0), fix) for shape, message, fix in _SLIPS if re.match(shape, line)
    )
    return next(slips, None)


def explain(error: Exception, source: Source, rule: str) -> Finding:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return mistake(rule, "the file is not valid YAML", Origin(source.file), "Check its escapes and directives.")
    line = source.lines[mark.line] if mark.line < len(source.lines) else ""
    origin = source.origin(mark.line, mark.column, 1)
    context, opened = getattr(error, "context", None) or "", getattr(error, "context_mark", None)
    # A line with no colon is found to be no key only on the next one.
    at = opened.line if opened and "simple key" in context else mark.line
    if found := _slip(source, rule, at) or _slip(source, rule, mark.line) or _slip(source, rule, max(at - 1, 0)):
        return found
    if "\t" in line[: len(line) - len(line.lstrip())] or line[mark.column : mark.column + 1] == "\t":
        return mistake(rule, "YAML does not take a tab here", origin, "Indent with spaces.")
    if name := _unquoted_range(line, mark.column):
        fix = f'Quote it: "{name[0].rstrip(":")}".' if source.quoted else "Quote the whole name."
        origin = source.origin(mark.line, name.start(), len(name[0]))
        return mistake(rule, "a range needs quotes inside {} or [], and at the start of a value", origin, fix)
    if opened and "alias" in context:
        origin = source.origin(opened.line, opened.column, 1)
        return mistake(rule, "a pattern that starts with a star needs quotes", origin, 'Quote it, like "*".')
    fix = "Check the indentation, the space after each colon, and that every quote and bracket is closed."
    if opened and re.search("flow (mapping|sequence)|quoted scalar|simple key", context):
        origin = source.origin(opened.line, opened.column)
    problem = f": {getattr(error, 'problem', '')}" + (f", {context}" if context else "")
    return mistake(rule, "this is not valid YAML" + (problem if source.quoted else ""), origin, fix)
