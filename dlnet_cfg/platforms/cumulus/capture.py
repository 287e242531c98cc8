"""From a saved text to statements: `startup.yaml`, its JSON form, or `nv set` commands."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.cumulus.tree import Path
from dlnet_cfg.platforms.terminal import screen_lines
from dlnet_cfg.source import tree
from dlnet_cfg.source.node import Node

_RULE = "invalid-config"
_PROMPT = r"[\w.-]+@(?P<host>[\w.-]+)(?::[\w-]+)?:\S*[$#] *"
_COMMAND = re.compile(rf"(?:{_PROMPT}|[ \t]*)(?:sudo )?(?P<command>nv +(?:un)?set +(?=\S).*)")
_ITEM = re.compile(r"- (header|set|unset):")
_SECTION = re.compile(r"(acl|bridge|evpn|header|interface|mlag|nve|platform|qos|router|service|system|vrf):")
_KEY = re.compile(r"[a-z][a-z0-9-]*:$")
_CONTENT = re.compile(r"""\s*(?:[-?:] *)?(?:[a-z0-9][\w,./-]*:(?:$| \S+$| ['"])|"[^"]+":)""")
_TAB = re.compile(r" *\t")
_JSON = re.compile(r"""[\[{]\s*($|[{"])""")
_OURS = re.compile(
    r"(?:^|[$#] )[ \t]*nv set (?:interface|qos|system|router|bridge|vrf) |^\ufeff?- set:\s|version: Cumulus Linux "
    r'|"interface": *\{\s*"(?:swp|bond|eth0|br_)|"qos": *\{\s*"roce"|^interface:\s+(?:swp|bond|eth0|br_)\S*:',
    re.MULTILINE,
)
_FAILURE = re.compile(r"(?i)\berror\b|not found|denied|unauthorized|timed out|refused")
_SECRET = re.compile(r"(?i)password|secret|community|key")
_REST = re.compile(r"(?!nv |sudo |exit$)[\w,./:-]+(?: [\w,./:-]+){0,3}")
_NARROWEST = 56  # a line that mail wraps at 72 columns, less a long word
_FEWEST_EXPORTED = 30


class Statement(NamedTuple):
    words: Path  # ranges and the value included
    origins: tuple[Origin, ...]  # one for each word
    removes: bool = False


class Document(NamedTuple):
    statements: list[Statement]
    typed: bool
    prompt: str | None  # the host that a pasted prompt names


def recognises(text: str) -> bool:
    return _OURS.search(text) is not None


def invalid(message: str, origin: Origin) -> InputError:
    return InputError.of(_RULE, message, origin, "Save the whole output of `nv config show` again.")


def read(file: str, text: str) -> Document:
    lines = list(screen_lines(text, re.compile(r"\s*(nv |- (header|set):)")))
    typed = not any(map(_ITEM.match, lines)) and any(map(_COMMAND.fullmatch, lines))
    if typed:
        statements = list(_commands(file, lines))
        exported = len(statements) > _FEWEST_EXPORTED and any(each.words[2:3] == ("type",) for each in statements)
        exported = exported or any(each.words[:3] == ("interface", "eth0", "type") for each in statements)
    else:
        statements, exported = _structured(file, lines)
    if not statements:
        failure = next((number for number, line in enumerate(lines, 1) if _FAILURE.search(line)), 0)
        what = "this is an error message, not a" if failure else "there is no"
        raise invalid(f"{what} Cumulus Linux configuration", Origin(file, failure))
    if exported and _is_cut_short(statements, lines):
        last = Origin(file, statements[-1].origins[-1].line)
        raise invalid("the configuration is cut short: it ends before the end of its `system` section", last)
    prompts = filter(None, (re.match(_PROMPT, line) for line in lines))
    return Document(statements, typed, next((prompt["host"] for prompt in prompts), None))


def _is_cut_short(statements: Sequence[Statement], lines: Sequence[str]) -> bool:
    """The switch prints in alphabetical order, and has no mark for the end. The last that we read is a snippet."""
    sections, last = [each.words[0] for each in statements], statements[-1]
    if sections != sorted(sections) or any(re.match(_PROMPT, line) for line in lines[last.origins[-1].line :]):
        return False
    if any(each.words[:2] == ("interface", "eth0") for each in statements):
        return last.words[:2] <= ("system", "config") and not any("hostname" in each.words for each in statements)
    return sections[-1] not in ("qos", "system", "vrf")  # with no management port, it has been trimmed on purpose


def _is_rest(lines: Sequence[str], at: int) -> bool:
    """Whether a line that is no command, between two that are, is what was wrapped of the one above."""
    above, line, below = lines[at - 1 : at + 2] if 0 < at < len(lines) - 1 else ("", "", "")
    is_between = len(above) >= _NARROWEST and above.startswith("nv ") and below.startswith("nv ")
    return is_between and _REST.fullmatch(line) is not None


def _commands(file: str, lines: Sequence[str]) -> Iterator[Statement]:
    rows = enumerate(lines, 1)
    for number, line in rows:
        if not (match := _COMMAND.fullmatch(line)):
            if _is_rest(lines, number - 1):
                raise _broken("this is the rest of the line above, which has been wrapped", file, number - 1, line)
            continue
        command = match["command"]
        while (words := _split(command)) is None:
            if (more := next(rows, None)) is None:
                raise invalid("the configuration is cut short inside a quoted value", Origin(file, number))
            command += "\n" + more[1]
        origin = _origin(file, number, match.start("command") + 1, line, len(match["command"]))
        if words[2:]:
            yield Statement(tuple(words[2:]), (origin,) * len(words[2:]), removes=words[1] == "unset")


def _split(command: str) -> list[str] | None:
    try:
        return shlex.split(command, comments=True)
    except ValueError:
        return None


def _origin(file: str, line: int, column: int, text: str, width: int) -> Origin:
    return Origin(file, line, column, "" if _SECRET.search(text) else text, width)


def _body(file: str, lines: Sequence[str]) -> list[str]:
    """The lines of the YAML or JSON, with those round it blanked so that positions hold."""
    listed = any(map(_ITEM.match, lines))
    opens = _ITEM if listed else _SECTION
    start = next((at for at, line in enumerate(lines) if opens.match(line) or (not listed and _JSON.match(line))), None)
    if start is None:
        return []
    is_json, goes_on = _JSON.match(lines[start]), _ITEM if listed else _KEY
    body = [""] * start + [lines[start]]
    for raw in lines[start + 1 :]:
        line = raw.expandtabs(1) if is_json or raw.lstrip().startswith("#") else raw
        if is_json and line.startswith("}") and re.match(_PROMPT, line[1:]):
            return [*body, "}"]  # a reply has no line end, so the next prompt follows it at once
        if _TAB.match(line):
            raise _broken("this line is indented with a tab, which YAML does not allow", file, len(body), raw)
        if re.match(_PROMPT, line) or not (goes_on.match(line) or line[:1] in ' #]}"{'):
            if _resumes(lines[len(body) :]):
                raise _broken("this line breaks the configuration off before its end", file, len(body), raw)
            break
        body.append(line)
    return body


def _resumes(rest: Sequence[str]) -> bool:
    """Whether more of the document follows. A later command may print one of its own, which starts at the margin."""
    asked = False
    for line in rest:
        if prompt := re.match(_PROMPT, line):
            typed = line[prompt.end() :].strip()
            if _CONTENT.match(typed):
                return True
            asked = bool(typed)
        elif asked and (_ITEM.match(line) or _KEY.match(line) or _JSON.match(line)):
            return False
        elif _CONTENT.match(line):
            return True
    return False


def _broken(message: str, file: str, at: int, line: str) -> InputError:
    return invalid(message, _origin(file, at + 1, 1, line, len(line)))


def _structured(file: str, lines: Sequence[str]) -> tuple[list[Statement], bool]:
    """The statements, and whether a header says that a switch printed them."""
    body = _body(file, lines)
    try:
        root, mistakes = tree.parse("\n".join(body), file, _RULE, quote_source=False)
    except InputError as error:
        origin = error.findings[-1].origin or Origin(file)
        if any(body[origin.line :]):
            raise
        raise invalid("the configuration is cut short, or its last line is not valid YAML", origin) from None
    if mistakes:
        raise InputError(mistakes)
    statements: list[Statement] = []
    for item in root.items():
        parts = item.entries() if item.entries().keys() & {"set", "unset"} else {"set": item}
        if word := next((word for word in parts if word not in ("header", "set", "unset")), None):
            at = (parts[word].key or parts[word]).line
            raise _broken(f"`{word}` is not indented under `set` or `unset`", file, at, lines[at])
        for verb in ("unset", "set"):
            if verb in parts:
                statements += _walk(parts[verb], Statement((), (), verb == "unset"), lines)
    exported = isinstance(root.value, list) and any("header" in item.entries() for item in root.items())
    return [each for each in statements if each.words[0] != "header"], exported


def _walk(node: Node, above: Statement, lines: Sequence[str]) -> Iterator[Statement]:
    for word, child in node.entries().items():
        here = _extended(above, word, child.key or child, lines)
        if child.entries():
            yield from _walk(child, here, lines)
        elif here.removes or child.value == {}:
            yield here
        elif child.value is None and not any(line.strip() for line in lines[child.line + 1 :]):
            raise invalid("the configuration is cut short: its last key has no value", here.origins[-1])
        elif child.value is None:
            yield here
        else:
            yield from (_extended(here, str(item.plain()), item, lines) for item in child.items())


def _extended(above: Statement, word: str, node: Node, lines: Sequence[str]) -> Statement:
    text = lines[node.line] if node.line < len(lines) else ""
    origin = _origin(node.source.file, node.line + 1, node.column + 1, text, node.width)
    return Statement((*above.words, word), (*above.origins, origin), above.removes)
