"""What a host printed, cut into one output for each command: by the collect script, or as a person saved it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import NamedTuple

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.linux.limits import NETDEV
from dlnet_cfg.platforms.terminal import is_paged

HEADER = "# dlnet-cfg collect 1"
FOOTER = "# dlnet-cfg collected"
ONLY_PORT = "nic"  # the name of a port that nothing names

_COLLECTED_COMMAND = re.compile(r"^\$ (.+)\n", re.M)
_TYPED_COMMAND = re.compile(
    r"^(?:[^\s@]*(?: \S+)?@[^\n$#]*[$#] ?|[$+] |# (?=sudo |\w+ -|dcb |cat /))(?:sudo )?(.*)\n", re.M
)
_FAILED = re.compile(r"^! exit ([0-9]+)$", re.M)
# A bare number after an option is a card's index.
_PORT_IN_COMMAND = re.compile(
    rf"(?:(?:-dev|-i)(?![ =]+[0-9]+(?!\S))|(?<![\w-])dev|--interface|^ethtool -\S+|^resolve)[ =]+({NETDEV})(?!\S)"
)
_PORT_IN_OUTPUT = re.compile(
    rf"(?:^(?:(?:Pause|Coalesce|FEC) parameters|Settings) for |sys/class/net/(?=[^/\s]+/ecn/))({NETDEV})[:/]",
    re.M,
)
_LIKE_A_PORT = re.compile(r"(?<![A-Za-z0-9])(?:eth|en[opsP]|benic|ib|rdma|rail)[0-9][A-Za-z0-9]*")
# A line of `grep -H`, or a bare path from `ls`. Of the colons in a path, only a PCI address's are expected.
_FILE_LINE = re.compile(r"^\.?(/(?:sys|etc|usr)/(?:[0-9a-f]{4}:[0-9a-f]{2}:|[^:\s])+)(?::(.*))?$", re.M)
# Such a line that fills a terminal, with the last digits of its value on the next.
_WRAPPED = re.compile(r"^(?=\.?/sys/\S+:)(?:.{80}|.{132})\n(?=[0-9a-fx]+$)", re.M)
# With this refused, any number in an output can be made an int, and then a float.
_VAST = re.compile(r"(?<!\d)\d{200}")


class Line(NamedTuple):
    text: str
    origin: Origin


@dataclass(frozen=True, slots=True)
class Output:
    file: str
    first_line: int
    command: str  # empty where only the output was saved
    text: str
    status: int = 0
    port: str | None = None

    @property
    def start(self) -> Origin:
        return Origin(self.file, self.first_line - 1, 1, self.command) if self.command else Origin(self.file)

    @property
    def label(self) -> str:
        """The command or, failing that, the file's name, for the few outputs that say nothing of themselves."""
        return self.command or PurePath(self.file).name

    def find(self, pattern: str | re.Pattern[str]) -> Iterator[tuple[re.Match[str], Origin]]:
        line, seen = self.first_line, 0
        for match in re.finditer(pattern, self.text, re.M if isinstance(pattern, str) else 0):
            line += self.text.count("\n", seen, match.start())
            seen = match.start()
            begin, end = self.text.rfind("\n", 0, seen) + 1, self.text.find("\n", seen)
            text = self.text[begin:end].rstrip()
            indent = len(text) - len(text.lstrip())
            yield match, Origin(self.file, line, indent + 1, text, len(text) - indent)

    def lines(self) -> list[Line]:
        return [Line(match[0], origin) for match, origin in self.find(r"^.+$")]


class Outputs:
    """A host's outputs, each with its port, and the system files that they show."""

    def __init__(self, capture: Capture, ports: Iterable[str] = ()) -> None:
        texts = {file: _plain(text) for file, text in sorted(capture.items())}
        collected = {file: text for file, text in texts.items() if is_collected(text)}
        if sum(text.count(HEADER) for text in collected.values()) > 1:
            message = f"the collect script's output is there more than once, in {' and '.join(collected)}"
            raise InputError.of("invalid-config", message, Origin(max(collected)), "Keep only the newest.")
        # Only the collect script is known to have looked everywhere, so only there does silence mean absence.
        self.complete = any(f"\n{FOOTER}\n" in text for text in collected.values())
        self.cut_short = bool(collected) and not self.complete
        outputs = [output for file, text in (collected or texts).items() for output in _split(file, text)]
        known = set(ports) or {port for output in outputs for port in _ports_named_in(output)}
        outputs = [replace(output, port=port_of(output, known)) for output in outputs]
        named = known | {output.port for output in outputs if output.port}
        self.ports = list(ports) or sorted(named, key=natural) or [ONLY_PORT]
        only = None if collected or len(named) > 1 else self.ports[0]
        self.all = [replace(output, port=only) if only else output for output in outputs]
        self.files = _files(self.all, listings=self.complete)

    def of(self, port: str) -> list[Output]:
        return [output for output in self.all if output.port == port and not output.status]

    def ran(self, command: str) -> Output | None:
        return next((output for output in self.all if re.match(command, output.label)), None)

    def mode(self, path: str) -> str:
        """A file's permissions in octal, which only the collect script shows."""
        listing = self.ran("find$")
        found = re.search(rf"^mode ([0-7]+) \.{re.escape(path)}$", listing.text if listing else "", re.M)
        return found[1] if found else "644"

    def why_not(self, port: str, what: str, command: str = "") -> str:
        """Why `what` could not be read: in the words of the tool, if a command that starts so failed."""
        for output in self.all:
            if command and output.status and output.port in (port, None) and re.match(command, output.command):
                said = output.text.strip().partition("\n")[0] or f"exit status {output.status}"
                return f"`{output.command}` failed: {said}"
        if self.cut_short:
            return "the output of the collect script is cut short"
        return f"no complete output of {what} names {port}" if len(self.ports) > 1 else f"no complete output of {what}"


def is_collected(text: str) -> bool:
    return re.search(rf"^{HEADER}\r?$", text, re.M) is not None


def split(capture: Capture) -> list[Output]:
    """Every file's outputs, those beside the collect script's too, with no port yet."""
    return [output for file, text in sorted(capture.items()) for output in _split(file, _plain(text))]


def _plain(text: str) -> str:
    # In the collect script's own output a carriage return is part of a host's file, and an undo must put it back.
    if f"{HEADER}\n" not in text:
        text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text.replace("\r\n", "\n"))
    return text if text.endswith("\n") else text + "\n"


def _refuse_damage(file: str, text: str) -> None:
    fix = "Redirect the output straight to a file."
    if vast := _VAST.search(text):
        origin = Origin(file, text.count("\n", 0, vast.start()) + 1)
        raise InputError.of("invalid-config", "this number is longer than any that a host prints", origin, fix)
    if is_paged(text):
        line = next(number for number, line in enumerate(text.split("\n"), 1) if is_paged(line))
        raise InputError.of("invalid-config", "a pager's mark has shifted this line", Origin(file, line), fix)
    if wrapped := _WRAPPED.search(text):
        origin = Origin(file, text.count("\n", 0, wrapped.end()) + 1)
        raise InputError.of("invalid-config", "this is the rest of the line above, which has been wrapped", origin, fix)


def _split(file: str, text: str) -> list[Output]:
    _refuse_damage(file, text)
    collected = is_collected(text)
    first, *rest = (_COLLECTED_COMMAND if collected else _TYPED_COMMAND).split(text)
    outputs = [] if collected or (rest and not first.strip()) else [Output(file, 1, "", first)]
    line = first.count("\n") + 1
    for command, body in zip(rest[::2], rest[1::2], strict=True):
        failed = _FAILED.search(body)
        shown = (body[: failed.start()] if failed else body).removesuffix(f"{FOOTER}\n")
        outputs.append(Output(file, line + 1, command.strip(), shown, int(failed[1]) if failed else 0))
        line += body.count("\n") + 1
    return outputs[:-1] if collected and f"\n{FOOTER}\n" not in text else outputs


def _ports_named_in(output: Output) -> list[str]:
    return _PORT_IN_COMMAND.findall(output.command) or _PORT_IN_OUTPUT.findall(output.text)


def port_of(output: Output, known: set[str]) -> str | None:
    if named := _ports_named_in(output):
        return named[0] if len(set(named)) == 1 else None
    path = PurePath(output.file)
    for port in sorted(known, key=len, reverse=True):
        if port == path.parent.name or re.search(rf"(?<![A-Za-z0-9]){re.escape(port)}(?![A-Za-z0-9])", path.name):
            return port
    guess = _LIKE_A_PORT.search(path.name) or _LIKE_A_PORT.fullmatch(path.parent.name)
    return guess[0] if guess else None


def _files(outputs: Iterable[Output], *, listings: bool) -> dict[str, list[Line]]:
    """With `listings`, a path that is listed and has no lines is a folder or an empty file."""
    files: dict[str, list[Line]] = {}
    for output in outputs:
        if shown := re.fullmatch(r"cat (/\S+)", output.command):
            files[shown[1]] = output.lines()
            continue
        for match, origin in output.find(_FILE_LINE):
            if match[2] is not None:
                files.setdefault(match[1], []).append(Line(match[2], origin))
            elif listings:
                files.setdefault(match[1], [])
    return files
