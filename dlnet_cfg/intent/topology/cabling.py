"""Joins the named switches. A port follows from a place in the plan, never from what else is installed."""

from collections.abc import Sequence

from dlnet_cfg.intent.topology.design import Design, Hosts, Pod, Tier
from dlnet_cfg.intent.topology.naming import Names
from dlnet_cfg.intent.topology.sizing import Size, Stage
from dlnet_cfg.intent.wiring import End, Wiring


def ports_needed(design: Design, sizes: Sequence[Size], names: Names) -> int:
    pods = dict(zip(design.pods, sizes, strict=True))
    links = sum(len(hosts.names) * len(hosts.ports) for pod in pods for hosts in pod.hosts)
    links += sum(pods[pod].leaf.parents * pods[pod].leaf.bundle for pod, *_ in names.leaves)
    for (pod, *_), spines in names.spines.items():
        links += len(spines) * pods[pod].spine.parents * pods[pod].spine.bundle
    return 2 * links


def cable(design: Design, sizes: Sequence[Size], names: Names, wiring: Wiring) -> None:
    pods = dict(zip(design.pods, sizes, strict=True))
    for pod, size in pods.items():
        for hosts in pod.hosts:
            _cable_hosts(pod, size, hosts, names, wiring)
    _cable_leaves(pods, names, wiring)
    if design.superspine and names.superspines:
        _cable_spines(pods, design.superspine, names, wiring)


def _cable_hosts(pod: Pod, size: Size, hosts: Hosts, names: Names, wiring: Wiring) -> None:
    downlinks, link = pod.leaf.panel.downlinks(), pod.leaf.cable
    ports_each = pod.demand.rails // size.width
    done = 0
    while done < len(hosts.names):
        group, place = divmod(hosts.first + done, size.leaf.holds)
        members = hosts.names[done : done + size.leaf.holds - place]
        for (rail, plane), port in hosts.ports.items():
            offset, leaf = divmod(rail, size.width)
            ports = downlinks[place * ports_each + offset :: ports_each][: len(members)]
            near = End([names.leaves[pod, group, plane, leaf]], ports, link.origin)
            wiring.connect(link, near, End(members, [port], hosts.origin))
        done += len(members)


class _Uplinks:
    """Those of one tier to the next."""

    def __init__(self, lower: Tier, upper: Tier, stage: Stage, wiring: Wiring) -> None:
        self._ports = lower.panel.uplinks(stage.parents * stage.bundle, upper.panel.speed)
        self._downlinks, self._cable = upper.panel.downlinks(), upper.cable
        self._origin, self._bundle, self._wiring = lower.node.origin, stage.bundle, wiring

    def connect(self, switch: str, parents: Sequence[str], first: int) -> None:
        """One bundle to each parent, which takes it from its downlink `first` on."""
        far = End(parents, self._downlinks[first : first + self._bundle], self._cable.origin)
        self._wiring.connect(self._cable, End([switch], self._ports, self._origin), far)


def _cable_leaves(pods: dict[Pod, Size], names: Names, wiring: Wiring) -> None:
    uplinks = {
        pod: _Uplinks(pod.leaf, pod.spine, size.leaf, wiring)
        for pod, size in pods.items()
        if pod.spine and size.leaf.parents
    }
    for (pod, group, plane, rail), leaf in names.leaves.items():
        if pod in uplinks:
            size = pods[pod]
            block, place = divmod(group, size.spine.holds)
            uplinks[pod].connect(leaf, names.spines[pod, block, plane], (place * size.width + rail) * size.leaf.bundle)


def _cable_spines(pods: dict[Pod, Size], superspine: Tier, names: Names, wiring: Wiring) -> None:
    uplinks, firsts, taken = {}, {}, 0
    for pod, size in pods.items():
        assert pod.spine
        uplinks[pod], firsts[pod] = _Uplinks(pod.spine, superspine, size.spine, wiring), taken
        taken += size.blocks * size.run * size.spine.bundle
    for (pod, block, plane), spines in names.spines.items():
        size = pods[pod]
        for position, spine in enumerate(spines):
            stripe, place = divmod(position, size.run)
            first = firsts[pod] + (block * size.run + place) * size.spine.bundle
            uplinks[pod].connect(spine, names.superspines[plane, stripe], first)
