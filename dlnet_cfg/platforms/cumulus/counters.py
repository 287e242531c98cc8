"""Link health from NVUE's operational state, as JSON or as `nv show` prints it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.cumulus import counter_text
from dlnet_cfg.platforms.cumulus.counter_text import LIMITS, Path
from dlnet_cfg.platforms.cumulus.models import port_name
from dlnet_cfg.platforms.shown import as_sum, by_number, count, total
from dlnet_cfg.platforms.switch_health import level, light, link_downs, merged

# The whole listing is too large for a switch with many ports.
LINK_FIELDS = ["/*/link/oper-status", "/*/link/state", "/*/link/speed", "/*/link/stats", "/*/counters/link"]

_COMMAND = re.compile(r"\bnv show (.*)")
_PORT = re.compile(r"(?<![a-z])swp[0-9]+(?:s[0-9]+)?")
_CONDENSED = re.compile(r"ch-([0-9]+)-([rt]x-power)")
_DEPTH = 8

Leaves = Mapping[Path, Any]


def gate_paths(port: str) -> list[Path]:
    return [("interface", port, "counters", "qos"), ("interface", port, "qos", "pfc-watchdog")]


def paths(port: str) -> list[Path]:
    """The platform knows only whole cages. `phy health` is the later name of `phy-detail`."""
    module = ("interface", port, "transceiver") if "s" in port[3:] else ("platform", "transceiver", port)
    own = (("qos", "roce", "counters"), ("link", "phy-detail"), ("link", "phy", "health"))
    return [*gate_paths(port), module, *(("interface", port, *words) for words in own)]


def health(capture: Capture) -> dict[str, Counters]:
    """An output about one port does not name it: the command above it does, or else the name of its file."""
    parts: list[tuple[str, Counters]] = []
    for source, text in capture.items():
        pieces = [source, *_COMMAND.split(shown.screen(text))]
        for command, output in zip(pieces[::2], pieces[1::2], strict=True):
            if not re.search(r"(?:--|--rev[ =])(?:applied|pending|startup)", command):
                parts += _parts(command, [data for _, data in shown.replies("", output)], output)
    return merged(parts, port_name)


def read(replies: Mapping[str, Mapping[str, Any]]) -> dict[str, Counters]:
    return merged((part for command, data in replies.items() for part in _parts(command, [data], "")), port_name)


def _parts(command: str, replies: Iterable[Mapping[str, Any]], text: str) -> Iterator[tuple[str, Counters]]:
    named = _PORT.findall(command)
    ports: dict[str, dict[Path, Any]] = defaultdict(dict)
    found = [leaf for data in replies for leaf in _leaves(data, ())] or counter_text.leaves(text)
    for path, value in found:
        if _PORT.fullmatch(path[0]) and path[1:]:
            ports[path[0]][path[1:]] = value
        elif named:
            ports[named[-1]][path] = value
    return ((port, part) for port, leaves in ports.items() if (part := _port(leaves)) != Counters())


def _leaves(tree: Mapping[str, Any], above: Path) -> Iterator[tuple[Path, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict) and value and len(above) < _DEPTH:
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value


class _Counts:
    """A port's leaves, by their last names."""

    def __init__(self, leaves: Leaves) -> None:
        self._named: dict[str, list[tuple[str, Any]]] = defaultdict(list)
        for path, value in leaves.items():
            self._named[path[-1]].append((path[-2] if path[1:] else "", value))

    def one(self, name: str, under: str | None = None) -> int | None:
        return next((count(value) for parent, value in self._named.get(name, ()) if under in (None, parent)), None)

    def numbered(self, *names: str) -> dict[int, int] | None:
        """Some come with a unit, as `0 Bytes`. One that is scaled has lost its last digits, and is no use."""
        found: dict[str, list[int | None]] = defaultdict(list)
        for number, value in (each for name in names for each in self._named.get(name, ())):
            found[number].append(count(value.removesuffix(" Bytes") if isinstance(value, str) else value))
        return by_number((number, total(counts)) for number, counts in found.items() if None not in counts)

    def deadlocked(self) -> tuple[int, ...]:
        return tuple(
            by_number((queue, 1) for queue, status in self._named.get("status", ()) if status == "DEADLOCK") or ()
        )


def _port(leaves: Leaves) -> Counters:
    counts = _Counts(leaves)
    one, numbered = counts.one, counts.numbered
    link = {path[1:] if path[0] == "link" else path: value for path, value in leaves.items()}
    up, downs = _is_up(link), one("carrier-down-count")
    frames, storms = numbered("tx-frames"), numbered("deadlock-count")
    return Counters(
        up=up,
        speed=shown.speed(link.get(("speed",))) if up else None,
        link_downs=link_downs(one("carrier-transitions")) if downs is None else downs,
        packets=sum(frames.values()) if frames else None,
        light=_lanes(leaves) or (() if "copper" in str(leaves.get(("cable-type",))).lower() else None),
        fcs_errors=one("FCS Errors"),
        symbol_errors=total([one("Symbol Errors"), one("symbol-errors")]),
        fec_uncorrectable=one("effective-errors"),
        oversize=one("Oversize Errors"),
        drops=numbered("tx-uc-buffer-discards", "wred-discards"),
        ingress_drops=as_sum(one("no-buffer-discard", under="rx-roce-stats")),
        tx_bytes=numbered("tx-bytes"),
        pauses_sent=numbered("tx-pause-frames") or as_sum(one("pause-packets", under="tx-pfc-stats")),
        pauses_received=numbered("rx-pause-frames") or as_sum(one("pause-packets", under="rx-pfc-stats")),
        marks=numbered("ecn-marked-frames") or as_sum(one("ecn-marked-packets")),
        storms=sum(storms.values()) if storms else None,
        stalled=counts.deadlocked() if storms else None,
    )


def _is_up(link: Leaves) -> bool | None:
    """Earlier releases have only `state`, which their JSON holds as a key."""
    keyed = (state for state in ("up", "down") if ("state", state) in link)
    status = link.get(("oper-status",)) or link.get(("state",)) or next(keyed, None)
    return {"up": True, "down": False}.get(str(status))


def _lanes(leaves: Leaves) -> tuple[Light, ...]:
    lanes: list[Light] = []
    for path, value in leaves.items():
        if condensed := _CONDENSED.fullmatch(path[-1]):
            path = (*condensed.groups(), "power")
        if path[-2:] in (("rx-power", "power"), ("tx-power", "power")) and path[2:]:
            limits = [level(leaves.get((*path[:-1], limit))) for limit in LIMITS]
            lanes += light("rx" if path[-2] == "rx-power" else "tx", path[-3].rpartition("-")[2], level(value), limits)
    return tuple(lanes)
