"""What every part of the check works on: the ends that were read, and the findings so far."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from dlnet_cfg import platforms
from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.fabric.values import Mode
from dlnet_cfg.lint.rule import Rule
from dlnet_cfg.verify.findings import Findings
from dlnet_cfg.verify.links.ends import MARKS, End, Figure, Promise, Window, promise
from dlnet_cfg.verify.links.samples import Sample

_NOTHING = Counters()
_BACKWARDS = "a counter went backwards: it was cleared or wrapped, or the samples are in the wrong order"


def _window(samples: Sequence[Sample], name: str) -> Window:
    first, last = samples[0], samples[-1]
    before = first.ports.get(name, _NOTHING) if last.at > first.at else _NOTHING
    return Window(before, last.ports.get(name, _NOTHING), max(last.at - first.at, 0))


def link(port: Port) -> list[Port]:
    return [port, port.peer] if port.peer else [port]


class Inquiry:
    def __init__(self, fabric: Fabric, samples: Mapping[Device, Sequence[Sample]]) -> None:
        self.fabric = fabric
        self.findings = Findings(fabric)
        self._samples = samples
        self._promises: dict[tuple[Settings, bool, str], Promise] = {}
        self._unshown: dict[tuple[Rule, Device], set[str]] = defaultdict(set)
        self.ends = {port: self._end(port) for device in samples for port in device.ports.values()}
        down = {each for port, end in self.ends.items() if end.now.up is False for each in link(port)}
        self.working = [end for port, end in self.ends.items() if port not in down]
        self.running = [end for end in self.working if end.seconds]  # those that have rates
        self.storming: set[Port] = set()  # both ends of each link that a storm's finding accounts for
        self.loss_is_explained = False

    def _end(self, port: Port) -> End:
        settings = self.fabric.settings[port.index]
        kind = (settings, port.device.is_host, port.cable.network)
        if kind not in self._promises:
            self._promises[kind] = promise(port, settings)
        window = _window(self._samples[port.device], port.name)
        return End(window.before, window.now, window.seconds, port, self._promises[kind])

    def far(self, port: Port) -> End | None:
        return self.ends.get(port.peer) if port.peer else None

    def both(self, port: Port) -> list[End]:
        """The link's ends that were read, this one first."""
        return [self.ends[each] for each in link(port) if each in self.ends]

    def links(self) -> Iterator[list[End]]:
        for port in self.ends:
            if port.peer not in self.ends or (port.peer and port.index < port.peer.index):
                yield self.both(port)

    def switches(self) -> dict[Device, list[End]]:
        found = defaultdict(list)
        for end in self.running:
            if not end.is_nic:
                found[end.port.device].append(end)
        return found

    def other_ports(self, device: Device) -> dict[str, Window]:
        """Those that the device shows and the intent does not name."""
        samples = self._samples.get(device, ())
        shown = samples[-1].ports if samples else ()
        return {name: _window(samples, name) for name in shown if name not in device.ports}

    def is_lossless(self, end: End) -> bool:
        """One end cannot keep that promise alone."""
        far = self.far(end.port)
        return bool(end.promise.lossless_lanes) and (far is None or far.promise.mode is not Mode.LOSSY)

    def need(self, rule: Rule, end: End, figure: Figure, lanes: Collection[int] | None = None) -> float | None:
        """A rate without which the rule is not checked on this device."""
        rate = end.rate(figure, lanes)
        if rate is None and end.went_backwards(figure):
            self.findings.skip(rule, [end.port.device], _BACKWARDS)
        elif rate is None:
            self.lacks(rule, end, figure.label)
        return rate

    def lacks(self, rule: Rule, end: End, what: str) -> None:
        self._unshown[rule, end.port.device].add(what)

    def close(self) -> None:
        for (rule, device), labels in self._unshown.items():
            reason = f"the outputs do not show {', '.join(sorted(labels, key=str.lower))}"
            self.findings.skip(rule, [device], reason + (to_count_marks([device]) if MARKS.label in labels else ""))


def to_count_marks(devices: Iterable[Device]) -> str:
    """A clause for each platform whose switches count ECN marks only when they are told to."""
    found = dict.fromkeys(platforms.of(device) for device in devices if device.hardware)
    return "".join(f"; to count marks on {each.name}, {each.mark_counting}" for each in found if each.mark_counting)


def worst_first(rated: Iterable[tuple[float, End]]) -> list[tuple[float, End]]:
    return sorted(rated, key=lambda each: (-each[0], each[1].port.index))


def and_others(rated: Sequence[object], noun: str = "port", plural: str = "") -> str:
    return f" (the worst of {units.count(len(rated), noun, plural)})" if len(rated) > 1 else ""
