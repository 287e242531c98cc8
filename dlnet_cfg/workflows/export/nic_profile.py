"""How much of a NIC port's settings a NicConfigurationTemplate can hold."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.document import document
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.names import spans
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex, Trust
from dlnet_cfg.fabric.wording import words
from dlnet_cfg.platforms.linux.qos import DEFAULT_DSCP

_TRUST_WORDS = {Trust.DSCP: "dscp", Trust.PCP: "pfc"}
# roceOptimized writes both, the DSCP as 4, and rawNvConfig wins over it. The numbers are the firmware's defaults.
_CNP = {keys.CNP_DSCP: ("CNP_DSCP", 48), keys.CNP_PRIORITY: ("CNP_802P_PRIO", 6)}
_EVERY_PRIORITY = 255  # roceOptimized's own ROCE_CC_PRIO_MASK

Values = dict[Key[Any], Any]


class Profile(NamedTuple):
    trust: str
    pfc: str
    tos: int | None
    firmware: tuple[tuple[str, int], ...]  # by name, without the port's suffix


def translate(settings: Settings) -> tuple[Profile | None, list[str]]:
    """The profile, unless it would overwrite what is kept, and a remark on each setting that it does not hold."""
    rest = settings.owned()
    if keys.TRUST not in rest or not any(key in rest for key in keys.PFC):
        return None, ["is left out, since a template must set trust and PFC, and the intent keeps one"]
    remarks = []
    if (trust := rest.pop(keys.TRUST)) is Trust.PCP:
        remarks.append("gets `trust: pfc`, the operator's only other mode; that it means PCP is unconfirmed")
    pfc = [rest.pop(key, None) for key in keys.PFC]
    if kept := spans(priority for priority, state in enumerate(pfc) if state is None):
        remarks.append(f"cannot keep PFC on priority {kept}, and turns it off")
    tos = rest.pop(keys.RDMA_CM_TOS, None)
    if rest.get(keys.FORCED_TOS) == tos:
        rest.pop(keys.FORCED_TOS, None)
    firmware = tuple(_firmware(rest, remarks))
    mask = ",".join("1" if state is Duplex.ON else "0" for state in pfc)
    remarks += _misplaced(settings)
    remarks += (f"is not given {setting}" for setting in (*_lanes(rest), *_queues(rest), *_others(document(rest))))
    return Profile(_TRUST_WORDS[trust], mask, tos, firmware), remarks


def _firmware(rest: Values, remarks: list[str]) -> Iterator[tuple[str, int]]:
    for key, (name, default) in _CNP.items():
        if key not in rest:
            remarks.append(f"cannot keep {key}, and gets the firmware's default of {default}")
        yield name, rest.pop(key, default)
    whole = {n: rest.pop(key) for n, key in enumerate(keys.DCQCN) if rest.get(key) in (Duplex.ON, Duplex.OFF)}
    if off := sum(1 << priority for priority, state in whole.items() if state is Duplex.OFF):
        yield "ROCE_CC_PRIO_MASK", _EVERY_PRIORITY - off
    if others := spans(priority for priority in keys.PRIORITIES if priority not in whole):
        remarks.append(f"also gets DCQCN on priority {others}, as in the firmware's default")


def _misplaced(settings: Settings) -> Iterator[str]:
    """The NIC keeps its default DSCP map, under which a lossless class may not be lossless."""
    lanes = {dscp: lane for dscp, key in enumerate(keys.DSCP) if (lane := settings.get(key))}
    for dscp, lane in lanes.items():
        held = DEFAULT_DSCP[dscp]
        if settings.get(keys.PFC[lane.priority]) is Duplex.ON and held != lane.priority:
            yield f"WILL NOT PAUSE DSCP {dscp} as priority {lane.priority}: its default map makes it priority {held}"


def _lanes(rest: Values) -> Iterator[str]:
    for field, table in (("DSCP", keys.DSCP), ("PCP", keys.PCP)):
        lanes: dict[tuple[int, int], list[int]] = {}
        for value, key in enumerate(table):
            if key in rest:
                lanes.setdefault(rest.pop(key), []).append(value)
        entries = (f"{spans(values)} to priority {lane[0]} in queue {lane[1]}" for lane, values in lanes.items())
        if lanes:
            yield f"the {field} map ({'; '.join(entries)})"


def _queues(rest: Values) -> Iterator[str]:
    kinds: dict[str, list[int]] = {}
    for number, queue in enumerate(keys.QUEUE):
        strict, share = rest.pop(queue.strict, None), rest.pop(queue.share, None)
        if strict is not None or share is not None:
            kinds.setdefault("strict" if strict else "shared" if share is None else f"{share:g}%", []).append(number)
    if kinds:
        yield f"the queues' shares ({'; '.join(f'queue {spans(numbers)} {kind}' for kind, numbers in kinds.items())})"


def _others(tree: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in sorted(tree.items()):
        if isinstance(value, dict):
            yield from _others(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name} {words(prefix + name, value)}"
