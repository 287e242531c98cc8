"""Link health from eAPI's JSON, and from the text of the same commands."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.platforms import shown
from dlnet_cfg.platforms.base import Capture
from dlnet_cfg.platforms.eos import optics
from dlnet_cfg.platforms.eos.models import port_name
from dlnet_cfg.platforms.shown import Reply, as_sum, at, by_number, count, find, total, under
from dlnet_cfg.platforms.switch_health import Shown, link_downs, merged, never_stormed, stalled

# With the revision of each one's JSON model. Those that a model or a release may lack come last.
GATE_COMMANDS = {
    "show interfaces": 1,
    "show priority-flow-control counters": 3,
    "show interfaces counters queue detail": 1,
    "show priority-flow-control counters watchdog": 1,
    "show interfaces counters queue drops": 1,
}
COMMANDS = GATE_COMMANDS | {
    "show qos interfaces ecn counters queue": 1,
    "show interfaces transceiver dom thresholds": 1,
    "show interfaces phy detail": 2,
}

_INTERFACE = re.compile(r"^(\S+) is [a-z ]+, line protocol is (\w+).*", re.M)
_CLASSES = re.compile(r"TC([0-7])(?:-([0-7]))?")


def health(capture: Capture) -> dict[str, Counters]:
    texts = {source: shown.screen(text) for source, text in capture.items()}
    replies = [reply for source, text in texts.items() for reply in shown.replies(source, text)]
    return read(replies, list(texts.values()))


def read(replies: Sequence[Reply], texts: Sequence[str] = ()) -> dict[str, Counters]:
    parts = [part for text in texts for reader in (_in_text, optics.in_text) for part in reader(text)]
    # Deep-buffer chips drop at ingress, where the egress counters do not see it, so `_voq_drops` follows `_queues`.
    readers = (_links, _errors, _pauses, _marks, _queues, _voq_drops, _storms, _fec, optics.in_json)
    parts += [part for reader in readers for reply in replies for part in reader(reply.data)]
    found = optics.gathered(merged(parts, port_name))
    return never_stormed(found) if any(map(_is_watchdog, replies)) else found


def _links(data: Mapping[str, Any]) -> Shown:
    for port, link in (under(data, "interfaceStatuses") | under(data, "interfaces")).items():
        if (status := at(link, "lineProtocolStatus")) is None:
            continue
        counted = under(link, "interfaceCounters")
        errors = under(counted, "inputErrorsDetail")
        yield (
            port,
            Counters(
                up=status == "up",
                speed=count(link.get("bandwidth")) or None,
                link_downs=link_downs(counted.get("linkStatusChanges")),
                packets=total(counted.get(name) for name in ("inUcastPkts", "outUcastPkts")),
                fcs_errors=count(errors.get("fcsErrors")),
                symbol_errors=count(errors.get("symbolErrors")),
                oversize=count(errors.get("giantFrames")),
            ),
        )


def _errors(data: Mapping[str, Any]) -> Shown:
    for port, errors in under(data, "interfaceErrorCounters").items():
        fcs, symbol, long = (count(at(errors, name)) for name in ("fcsErrors", "symbolErrors", "frameTooLongs"))
        yield port, Counters(fcs_errors=fcs, symbol_errors=symbol, oversize=long)


def _pauses(data: Mapping[str, Any]) -> Shown:
    for port, frames in under(data, "interfaceCounters").items():
        yield port, Counters(pauses_sent=as_sum(at(frames, "txFrames")), pauses_received=as_sum(at(frames, "rxFrames")))


def _marks(data: Mapping[str, Any]) -> Shown:
    for port, queues in under(data, "intfQueueCounters").items():
        yield port, Counters(marks=by_number(under(queues, "queueCounters")))


def _by_queue(totals: Iterable[tuple[str, int | None]]) -> Iterator[tuple[int, int | None]]:
    """What is counted for a range of classes, such as TC0-5, belongs to no one queue unless it is nothing."""
    for name, counted in totals:
        if match := _CLASSES.fullmatch(name):
            for queue in range(int(match[1]), int(match[2] or match[1]) + 1):
                yield queue, None if match[2] and counted else counted


def _of_classes(classes: Mapping[str, Any], field: str) -> dict[int, int] | None:
    levels = ((name, under(each, "dropPrecedences").values()) for name, each in classes.items())
    return by_number(_by_queue((name, total(at(level, field) for level in each)) for name, each in levels))


def _queues(data: Mapping[str, Any]) -> Shown:
    for port, queues in under(data, "egressQueueCounters", "interfaces").items():
        classes = under(queues, "ucastQueues", "trafficClasses")
        yield (
            port,
            Counters(drops=_of_classes(classes, "droppedPackets"), tx_bytes=_of_classes(classes, "enqueuedBytes")),
        )


def _voq_drops(data: Mapping[str, Any]) -> Shown:
    sides = ("ingressVoqCounters", "egressQueueCounters")
    for port, queues in under(data, "interfaces").items():
        if classes := under(queues, "trafficClasses"):
            totals = [
                (name, total(at(each, side, "countersSum", "droppedPackets") for side in sides))
                for name, each in classes.items()
            ]
            pooled = shown.as_sum(total(counted for name, counted in totals if "-" in name))
            yield port, Counters(drops=(by_number(_by_queue(totals)) or {}) | (pooled or {}) or None)


def _storms(data: Mapping[str, Any]) -> Shown:
    for port, watched in under(data, "interfaces").items():
        events = [
            (n, at(each, "stuckCount"), at(each, "recoveryCount")) for n, each in under(watched, "txQueues").items()
        ]
        if (storms := total(began for _, began, _ in events)) is not None:
            yield port, Counters(storms=storms, stalled=stalled(events))


def _is_watchdog(reply: Reply) -> bool:
    """Until it has fired, the reply has no shape of its own."""
    return any(_storms(reply.data)) or (reply.data == {"interfaces": {}} and "watchdog" in reply.label)


def _fec(data: Mapping[str, Any]) -> Shown:
    """`value` may be only the last poll's count, and `changes` rises with every poll that differs: both are floors."""
    for port, status in under(data, "interfacePhyStatuses").items():
        words = [under(phy, "fec", "uncorrectedCodewords") for phy in shown.listed(at(status, "phyStatuses"))]
        floors = (max(count(each.get(key)) or 0 for key in ("value", "changes")) for each in words if each)
        yield port, Counters(fec_uncorrectable=total(floors))


def _in_text(text: str) -> Shown:
    for heading, body in shown.blocks(text, _INTERFACE):
        kilobits = count(find(r"\bBW (\d+) kbit", body))
        yield (
            heading[1],
            Counters(
                up=heading[2] == "up",
                speed=kilobits * 1000 if kilobits else None,
                link_downs=link_downs(find(r"\b(\d+) link status changes", body)),
                packets=total(re.findall(r"\b(\d+) packets (?:in|out)put", body)),
                fcs_errors=count(find(r"errors, (\d+) CRC", body)),
                symbol_errors=count(find(r"alignment, (\d+) symbol", body)),
                oversize=count(find(r"runts, (\d+) giants", body)),
            ),
        )
    for row in shown.rows(text, "Port"):
        if "FCS" in row:
            fcs, symbol, giants = (count(row.get(name)) for name in ("FCS", "Symbol", "Giants"))
            yield row["Port"], Counters(fcs_errors=fcs, symbol_errors=symbol, oversize=giants)
