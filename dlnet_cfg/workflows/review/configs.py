"""How the compiled files change: one diff for each group of devices, with a change to many ports said once."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import PurePath
from typing import NamedTuple

from dlnet_cfg import platforms
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import fold, natural
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.workflows.review.kinds import Kind

# A line, after the less indented lines that it stands under.
_Nested = tuple[str, ...]
_WORD = re.compile(r"[\w/:.-]*[\w]")
_PORT = "\0"


class ConfigDiff(NamedTuple):
    devices: Sequence[Device]
    lines: tuple[str, ...]  # each starts with +, -, a space, or for the name of a host's file, @@


def _nested(text: str) -> list[_Nested]:
    """A line with no word in it only closes or divides, and a comma at the end only says that more follows."""
    above: list[tuple[int, str]] = []
    found = []
    for line in filter(_WORD.search, text.split("\n")):
        depth = len(line) - len(line.lstrip())
        while above and above[-1][0] >= depth:
            above.pop()
        above.append((depth, line.removesuffix(",")))
        found.append(tuple(text for _, text in above))
    return found


def _edits(before: str, after: str) -> Iterator[tuple[str, _Nested]]:
    old, new = _nested(before), _nested(after)
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            yield from (("-", line) for line in old[old_start:old_end])
            yield from (("+", line) for line in new[new_start:new_end])


def _masked(line: _Nested, ports: Collection[str]) -> tuple[_Nested, str | None]:
    """The line without the first port that it names, and that port."""
    port = next((word for text in line for word in _WORD.findall(text) if word in ports), None)
    if port is None:
        return line, None
    return tuple(_WORD.sub(lambda word: _PORT if word[0] == port else word[0], text) for text in line), port


def _folded(edits: Iterable[tuple[str, _Nested]], ports: Collection[str]) -> Iterator[tuple[str, _Nested]]:
    """Edits that differ only in their port become one, which names a range."""
    alike: dict[tuple[str, _Nested, int], list[str]] = {}
    for number, (sign, line) in enumerate(edits, 1):
        masked, port = _masked(line, ports)
        alike.setdefault((sign, masked, 0 if port else number), []).append(port or "")
    for (sign, masked, _), names in alike.items():
        ranges = ",".join(fold(names))
        yield sign, tuple(text.replace(_PORT, ranges) for text in masked)


def _diff(before: str, after: str, ports: Collection[str]) -> Iterator[str]:
    shown: _Nested = ()
    for sign, line in _folded(_edits(before, after), ports):
        yield from (f" {text}" for depth, text in enumerate(line[:-1], 1) if line[:depth] != shown[:depth])
        yield sign + line[-1]
        shown = line


def _files(device: Device | None, settings: Mapping[str, Settings]) -> Mapping[str, str]:
    """A switch's one file is named for it, which would tell equal switches apart."""
    if device is None or not settings:
        return {}
    files = platforms.of(device).render(device, settings)
    return files if device.is_host else {PurePath(name).suffix: text for name, text in files.items()}


def _lines(base: Fabric, head: Fabric, kind: Kind) -> Iterator[str]:
    """A port that is dropped keeps its configuration, so its lines are not shown as removed."""
    held = {name: old for name, (old, _) in kind.held_ports(base, head).items()}
    before, after = _files(kind.before, held), _files(kind.after, head.settings_of(kind.after))
    for name, text in after.items():
        if text != before.get(name) and (lines := list(_diff(before.get(name, ""), text, kind.after.ports))):
            yield from [f"@@ {name} @@"] if kind.after.is_host else []
            yield from lines


def compare(base: Fabric, head: Fabric, kinds: Iterable[Kind]) -> list[ConfigDiff]:
    """A new host's bundle is left out: it is hundreds of lines of script that no intent changes."""
    groups: dict[tuple[str, tuple[str, ...]], list[Device]] = {}
    for kind in kinds:
        if (kind.held_ports(base, head) or not kind.after.is_host) and (lines := tuple(_lines(base, head, kind))):
            groups.setdefault((platforms.of(kind.after).name, lines), []).extend(kind.devices)
    diffs = [ConfigDiff(sorted(some, key=lambda d: natural(d.name)), lines) for (_, lines), some in groups.items()]
    return sorted(diffs, key=lambda diff: (diff.devices[0].is_host, -len(diff.devices)))
