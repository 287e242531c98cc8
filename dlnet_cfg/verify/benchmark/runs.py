"""One run of a benchmark, whichever tool made it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dlnet_cfg.fabric.origin import Origin


class Row(NamedTuple):
    rate: float  # bytes a second: a collective's bus bandwidth, or a latency test's size over its time
    origin: Origin
    microseconds: float | None = None


@dataclass(frozen=True)
class Run:
    tool: Literal["nccl-tests", "osu", "perftest"]
    test: str
    origin: Origin
    rows: Mapping[int, Row]  # by message size
    ranks: tuple[str, ...] = ()  # each one's host, where the output says
    speaker: str = ""  # what a parallel shell put before its lines, which may be a host's name
    streams: int = 1  # pairs and directions whose rates the figure sums
    is_latency: bool = False
    groups: int = 1  # communicators that ran side by side
    failure: str | None = None
    off_fabric: str | None = None  # why its traffic cannot have crossed the fabric
    settings: Mapping[str, int | str] = field(default_factory=dict)  # mtu, tos, qps, gid_index, device, version

    @property
    def hosts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.ranks))

    @property
    def size(self) -> int:
        return max(self.rows)

    @property
    def largest(self) -> Row:
        return self.rows[self.size]

    @property
    def kind(self) -> str:
        """Runs of one kind can be compared."""
        parts = [self.test]
        if self.ranks:
            parts.append(f"{len(self.ranks)} ranks on {len(self.hosts)} host{'s' * (len(self.hosts) > 1)}")
        for count, noun in ((self.groups, "groups"), (self.streams, "streams"), (self.settings.get("qps", 1), "QPs")):
            parts += [f"{count} {noun}"] if count != 1 else []
        return ", ".join(parts)

    def figure(self, rate: float, size: int) -> str:
        """A rate in the unit that the tool's users know."""
        if self.is_latency:
            return f"{size / rate * 1e6:,.2f} us"
        return f"{rate * 8 / 1e9:,.1f} Gb/s" if self.tool == "perftest" else f"{rate / 1e9:,.1f} GB/s"
