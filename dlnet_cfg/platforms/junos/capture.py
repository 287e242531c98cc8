"""Finds the statements in what a switch, a backup tool or a pasted terminal left, in braces or as `set` lines."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.terminal import screen_lines

Path = tuple[str, ...]

VERBS = ("set", "delete", "deactivate", "activate")
_SESSION = ("protect", "unprotect", "annotate", "commit", "configure", "top", "exit", "quit", "load")
_MOST_DEPTH = 100
_TAGS = ("inactive:", "protect:", "replace:")
_LATE = frozenset(("protocols", "vlans", "routing-options", "routing-instances"))

_TOP = "system|chassis|interfaces|class-of-service|forwarding-options|routing-options|policy-options|groups"
_OURS = re.compile(
    rf"^[ \t]*(?:(?:inactive|protect|replace): )*(?:{_TOP}) \{{"
    r"|^(?:\S+[#>] )?[ \t]*set (?:class-of-service |system host-name |groups \S+ (?:system|interfaces|class-of)"
    r"|interfaces (?:(?:et|xe|ge)-[0-9]|ae[0-9]|interface-range ))"
    r"|^## Last (?:commit|changed): |^#RANCID-CONTENT-TYPE: (?:juniper|junos)",
    re.M,
)
_FOREIGN = re.compile(r"^[ \t]*(?:set interfaces )?(?:ethernet|loopback) (?:eth[0-9]|lo\b)", re.M)  # VyOS
_PROMPT = re.compile(r"(?:\{[\w:-]+\})?(?:[\w.-]+@[\w.:-]*[>#%](?: |$)|\[edit[^\]]*\]$)|\{(?:master|backup)[:\w]*\}$")
_ERROR = re.compile(r"\s*(?:error: |syntax error|unknown command|permission denied|<rpc-error|<xnm:error)", re.I)
_HIDDEN = re.compile(r"(class-of-service|interfaces|groups) \{ */\* ACCESS-DENIED")
_START = re.compile(rf"\s*(?:(?:{'|'.join(VERBS)}) [a-z]|(?:\w+: )*[a-z][\w-]* \{{|version \S+;|apply-groups .*;)")
_TOKEN = re.compile(r'/\*.*?\*/|#[^\n]*|"(?:[^"\\]|\\.)*"|[{};]|/\*|"|(?:<[^>\s]*>|[^\s{};"])+|\n', re.S)


class Statement(NamedTuple):
    """One command of the `set` form. A list's members follow its name, without brackets."""

    verb: str
    words: Path
    origin: Origin


class _Word(NamedTuple):
    text: str
    line: int
    column: int


def recognises(text: str) -> bool:
    return bool(_OURS.search(text.lstrip("\ufeff"))) and not _FOREIGN.search(text)


def _invalid(message: str, origin: Origin) -> InputError:
    return InputError.of("invalid-config", message, origin, "save the whole output of `show configuration` again")


def digest(statements: list[Statement]) -> str:
    """Leaves out comments, which hold the time of the last commit, and the order of class-of-service objects."""
    lines = [" ".join((*each.words, each.verb)) for each in statements]
    text = "\n".join(sorted(lines, key=lambda line: line if line.startswith("class-of-service ") else ""))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _is_code(line: str) -> bool:
    return bool(_START.match(line)) or line.endswith((";", "{", "}", '"', "*/"))


def _configuration(file: str, lines: list[str]) -> Iterator[str]:
    """Each line, blank where it is a banner, a prompt or another command's output."""
    inside = False
    last = next((at for at in range(len(lines), 0, -1) if _is_code(lines[at - 1])), 0)
    for number, line in enumerate(lines, 1):
        if number > last and not line:
            inside = False  # what follows a gap is a signature, or the end of a log
        if prompt := _PROMPT.match(line):
            inside = bool(_START.match(line, prompt.end()))
            yield " " * prompt.end() + line[prompt.end() :] if inside else ""
            continue
        # Before the configuration, an error is a mistyped command of the same session.
        if _ERROR.match(line) and (not line.startswith(" ") if inside else not any(map(_START.match, lines[number:]))):
            message = f"this is the switch's error message, not its configuration: {line.strip()[:120]}"
            raise _invalid(message, Origin(file, number, 1, line, len(line)))
        if hidden := _HIDDEN.match(line):
            raise _invalid(
                f"the user who saved this may not see `{hidden[1]}`", Origin(file, number, 1, line, len(line))
            )
        inside = inside or bool(_START.match(line))
        yield line if inside else ""


def _words(file: str, text: str) -> Iterator[_Word]:
    line, start = 1, 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in ('"', "/*"):
            raise _invalid(f"the configuration is cut short: this {token} is never closed", Origin(file, line))
        if not token.startswith(("#", "/*")):
            yield _Word(token, line, match.start() - start + 1)
        if "\n" in token:
            line, start = line + token.count("\n"), match.start() + token.rindex("\n") + 1
    yield _Word("\n", line, 1)


class _Reader:
    def __init__(self, file: str, lines: list[str]) -> None:
        self._file, self._lines = file, lines
        self._open: list[tuple[Path, Origin, int]] = []
        self._pending: list[_Word] = []
        self.statements: list[Statement] = []

    def _origin(self, word: _Word) -> Origin:
        text = self._lines[word.line - 1]
        if '"' in text or "SECRET" in text:
            text = re.split(r'"|\$[0-9]\$', text)[0].rstrip()
        return Origin(self._file, word.line, word.column, text, max(1, len(text.rstrip(" {;")) - word.column + 1))

    def _take(self) -> tuple[list[str], Origin]:
        words, self._pending = self._pending, []
        return [word.text for word in words if word.text not in ("[", "]")], self._origin(words[0])

    def _command(self) -> None:
        (verb, *words), origin = self._take()
        if verb in VERBS and words:
            self.statements.append(Statement(verb, tuple(words), origin))
        elif verb not in _SESSION:
            raise _invalid("this line is cut short or wrapped, or is not a Junos statement", origin)

    def _statement(self, opens: bool) -> None:
        words, origin = self._take()
        path = (*(self._open[-1][0] if self._open else ()), *(word for word in words if word not in _TAGS))
        if opens and len(path) > _MOST_DEPTH:
            raise _invalid(f"the configuration is nested more than {_MOST_DEPTH} words deep", origin)
        if "replace:" in words:
            self.statements.append(Statement("delete", path, origin))
        if "inactive:" in words:
            self.statements.append(Statement("deactivate", path, origin))
        if opens:
            self._open.append((path, origin, len(self.statements)))
        else:
            self.statements.append(Statement("set", path, origin))

    def _close(self, word: _Word) -> None:
        if self._pending or not self._open:
            unended = "the statement before it has no ;, or a comment is wrapped"
            cause = unended if self._pending else "the start of the configuration is missing"
            raise _invalid(f"this }} closes nothing: {cause}", self._origin(word))
        path, origin, count = self._open.pop()
        if count == len(self.statements):
            self.statements.append(Statement("set", path, origin))

    def feed(self, word: _Word) -> None:
        if word.text == "\n":
            if self._pending and not self._open and self._pending[0].text not in _TAGS:
                self._command()
        elif word.text == "}":
            self._close(word)
        elif word.text not in ("{", ";"):
            self._pending.append(word)
        elif self._pending:
            self._statement(opens=word.text == "{")
        elif word.text == "{":
            raise _invalid("this { belongs to no statement", self._origin(word))

    def finish(self) -> list[Statement]:
        if self._open:
            path, origin, _ = self._open[0]
            raise _invalid(f"the configuration is cut short: `{' '.join(path)}` is never closed", origin)
        return self.statements


def _check_end(statements: list[Statement], lines: list[str]) -> None:
    """`display set` has no last line, but a switch prints its routing or its VLANs after its class of service."""
    first, last = statements[0], statements[-1].origin
    if first.words[0] != "version" or not first.origin.text.lstrip().startswith("set "):
        return
    if not any(_LATE.intersection(each.words[:3]) for each in statements) and not any(
        map(_PROMPT.match, lines[last.line :])
    ):
        raise _invalid("the configuration is cut short: it ends before `protocols` and `vlans`", last)


def read(file: str, text: str) -> list[Statement]:
    lines = list(screen_lines(text))
    reader = _Reader(file, lines)
    for word in _words(file, "\n".join(_configuration(file, lines))):
        reader.feed(word)
    if not (statements := reader.finish()):
        raise InputError.of("invalid-config", "this is not a Junos configuration", Origin(file), "check the platform")
    _check_end(statements, lines)
    return statements
