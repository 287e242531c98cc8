"""Judges each of the intent's links, and the cables that it lacks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import natural, summary
from dlnet_cfg.fabric.topology import Cable, Device, Port
from dlnet_cfg.lint import RULES as LINT_RULES
from dlnet_cfg.verify.cabling import repairs
from dlnet_cfg.verify.cabling.rules import EXTRA, MISSING, MISWIRED, RULES, SLOW
from dlnet_cfg.verify.cabling.sightings import End, Plan, sightings
from dlnet_cfg.verify.cabling.view import View
from dlnet_cfg.verify.findings import Findings
from dlnet_cfg.verify.outputs import Gathered
from dlnet_cfg.verify.result import Verification

_RAIL_MISWIRED = LINT_RULES["rail-miswired"]
_NO_PORT = "LLDP names the right neighbour, but not its port; give that end's outputs too, or LLDP in detail"
_NO_LLDP = "neither end of a link shows the other in LLDP, and one may not speak it"
_SPEAK = "Turn LLDP on at both ends of each link (`lldpd` on a host), and give each device's neighbours."

Link = tuple[Port, Port]


def _links(fabric: Fabric, views: Mapping[str, View]) -> list[Link]:
    """Those with an end that was read, a switch's end first."""
    links = (
        (port.peer, port) if port.device.is_host and not port.peer.device.is_host else (port, port.peer)
        for port in fabric.ports
        if port.peer and port.index < port.peer.index
    )
    return [link for link in links if any(port.device.name in views for port in link)]


def _is_managed(*ends: Port) -> bool:
    return any(port.device.managed for port in ends)


def _crosses_rails(plan: Plan, move: repairs.Move) -> bool:
    """Whether a NIC has landed on another switch, in a port that is meant for another rail."""
    for nic, landed in ((move.anchor, move.source), (move.source, move.anchor)):
        port, taken = plan.port(nic), plan.port(landed)
        if port and port.peer and taken and taken.peer and taken.device is not port.peer.device:
            rails = {port.attachment.rail, taken.peer.attachment.rail}
            if len(rails) == 2 and None not in rails:
                return True
    return False


class _Check:
    def __init__(self, fabric: Fabric, views: Mapping[str, View]) -> None:
        self.findings = Findings(fabric)
        self._plan, self._views = Plan(fabric), views
        self._seen = sightings(self._plan, views)
        self._speakers = {far.device for far in self._seen.values()}
        self._tangled: set[End] = set()
        self.judged = 0
        self.half_judged = 0  # they lead to the right device

    def _state(self, port: Port) -> Counters:
        return self._views.get(port.device.name, View()).ports.get(port.name, Counters())

    def miswired(self) -> None:
        for tangle in repairs.tangles(self._plan, self._seen):
            self._tangled.update(tangle.ends)
            rule = _RAIL_MISWIRED if any(_crosses_rails(self._plan, move) for move in tangle.moves) else MISWIRED
            ports = [port for port in map(self._plan.port, tangle.ends) if port]
            self.findings.add(rule, repairs.account(self._plan, tangle), ports, fix=repairs.advice(tangle))

    def _absence(self, link: Link) -> str | None:
        """How a link is known to be missing."""
        states = {self._state(port).up for port in link}
        if False in states:
            return "is down"
        if True in states or any(End.of(port) in self._seen for port in link):
            return None
        for near, far in (link, link[::-1]):
            if self._views.get(near.device.name, View()).neighbours and (
                far.device.name in self._speakers or not far.device.is_host
            ):
                return "is not in LLDP"
        return None

    def missing(self, links: Sequence[Link]) -> None:
        absent: dict[Link, str] = {}
        for link in links:
            ends = [End.of(port) for port in link]
            fars = [self._seen[end] for end in ends if end in self._seen]
            if not self._tangled.isdisjoint(ends):
                pass
            elif how := self._absence(link):
                absent[link] = how
            elif not any(far.port for far in fars):
                self.findings.skip(MISWIRED, (port.device for port in link), _NO_PORT if fars else _NO_LLDP)
                self.half_judged += bool(fars)
                continue
            self.judged += 1
        self._report_absent(absent)

    def _report_absent(self, absent: dict[Link, str]) -> None:
        by_device: dict[Device, list[Link]] = defaultdict(list)
        for link in absent:
            for port in link:
                by_device[port.device].append(link)
        for device, links in sorted(by_device.items(), key=lambda item: -len(item[1])):
            if len(links) > 1 and len(links) == len(device.ports) and any(link in absent for link in links):
                ports = [*device.ports.values(), *(port for link in links for port in link if port.device != device)]
                fix = f"Check that {device.name} is on and cabled, and that its ports are not shut down."
                self.findings.add(MISSING, f"all {len(links):,} links of {device.name} are missing", ports, fix=fix)
                for link in links:
                    absent.pop(link, None)
        for (near, far), how in absent.items():
            self.findings.add(MISSING, f"the link from {End.of(near)} to {End.of(far)} {how}", (near, far))

    def slow(self, links: Sequence[Link]) -> None:
        off: dict[tuple[Cable, int, int], list[Link]] = defaultdict(list)
        for link in links:
            wanted, states = link[0].cable.speed, [self._state(port) for port in link]
            speeds = [state.speed for state in states if state.speed]
            if any(state.up is False for state in states):
                continue
            if wanted is None or not speeds:
                reason = "no output shows the speed of a link" if wanted else "the intent gives a link no speed"
                self.findings.skip(SLOW, (port.device for port in link), reason)
            elif min(speeds) != wanted:
                off[link[0].cable, min(speeds), wanted].append(link)
        for (_, speed, wanted), found in off.items():
            near, far = map(End.of, found[0])
            subject = f"{len(found):,} links run" if found[1:] else f"the link from {near} to {far} runs"
            message = f"{subject} at {units.rate(speed)}, not {units.rate(wanted)}"
            ports = [port for link in found for port in link]
            if speed < wanted:
                self.findings.add(SLOW, message, ports)
            else:
                effect = "Headroom and ECN thresholds were checked for a slower link, and may be too small."
                fix = "Correct the link's `speed`, and lint again."
                self.findings.add(SLOW, message, ports, severity=Severity.WARNING, effect=effect, fix=fix)

    def extra(self) -> None:
        plan, strangers = self._plan, []
        for near, far in sorted(self._seen.items(), key=lambda pair: natural(str(pair[0]))):
            if plan.port(near) or plan.port(far) or near in self._tangled:
                continue
            if far.device not in plan.devices:
                strangers += [] if plan.devices[near.device].is_host else [(near, far)]
            elif self._seen.get(far) != near or natural(str(near)) < natural(str(far)):
                devices = [plan.devices[end.device] for end in (near, far)]
                message = f"{near} is cabled to {far}, and the intent has no such link"
                self.findings.add(EXTRA, message, devices=devices, subject=str(near))
        if strangers:
            ports = summary(f"{near.device}:{near.port}" for near, _ in strangers)
            self.findings.add(
                EXTRA,
                f"the intent lacks {summary(far.device for _, far in strangers)}, seen on {ports}",
                devices=[plan.devices[name] for name in dict.fromkeys(near.device for near, _ in strangers)],
                severity=Severity.INFO,
                fix="If RoCE crosses these cables, add them to the intent's links.",
            )


def check(fabric: Fabric, views: Gathered[View]) -> Verification:
    links, judge = _links(fabric, views.results), _Check(fabric, views.results)
    judge.miswired()
    judge.missing(links)
    judge.slow(links)
    judge.extra()
    if beyond := [port.device for port in fabric.ports if port.peer and not _is_managed(port, port.peer)]:
        judge.findings.skip(MISWIRED, beyond, "neither end of a link is managed")
    judge.findings.require(judge.judged + judge.half_judged, len(links), "link", _SPEAK)
    covered = units.count(len(links), "link")
    return judge.findings.result(
        covered if judge.judged == len(links) else f"{judge.judged:,} of {covered} traced",
        (*RULES, _RAIL_MISWIRED),
        views.devices,
        details={"links": len(links), "links_traced": judge.judged},
    )
