"""Scheduling and marking: what a queuing policy means, and the policy that means something else."""

from collections.abc import Iterator

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import QueueKeys
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Threshold
from dlnet_cfg.platforms.keysets import QUEUES
from dlnet_cfg.platforms.nxos import grammar
from dlnet_cfg.platforms.nxos.found import Found
from dlnet_cfg.platforms.nxos.tree import PERCENT, PRIORITY, REMAINING, WRED, Block, by_group, class_of

# From Cisco's AI POD design, for what neither the intent nor the switch gives.
USUAL_RAMP = (950 * 1024, 3000 * 1024, 7)
_BYTES = {"bytes": 1, "kbytes": 1024, "mbytes": 1024**2}
_SCHEDULING = (PRIORITY, PERCENT, REMAINING)
_TOP = 7

Queues = dict[int, dict[str, str]]  # each qos-group's lines


def _share(body: dict[str, str]) -> int:
    return int(body.get(REMAINING) or body.get(PERCENT) or 0)


def queues(policy: Block | None) -> Queues:
    """A class that the policy leaves out is as in the default policy."""
    found = {group: block.body() for group, block in by_group(policy).items()}
    has_eight = not policy or not policy.classes or any("-8q-" in name for name in policy.classes)
    found.setdefault(_TOP if has_eight else 3, {PRIORITY: "level 1"})
    found.setdefault(0, {REMAINING: str(max(0, 100 - sum(map(_share, found.values()))))})
    return {group: found.get(group, {REMAINING: "0"}) for group in keys.QUEUES}


def read(policy: Block | None) -> Found:
    found, blocks = Found(), by_group(policy)
    for group, body in queues(policy).items():
        queue, block = keys.QUEUE[group], blocks.get(group, Block(policy.origin if policy else None))
        slot = next((slot for slot in _SCHEDULING if slot in block.lines), "")
        assumed = bool(policy) and not slot
        found.put(queue.strict, PRIORITY in body, block.where(slot), assumed=assumed)
        if PRIORITY not in body:
            found.put(queue.share, float(_share(body)), block.where(slot), assumed=assumed)
        _read_marking(found, queue, block)
        found.puzzled(queue, block.strays)
    shapers = {group: block.where("shape") for group, block in blocks.items() if "shape" in block.lines}
    found.put(keys.SHAPED, frozenset(shapers), next(iter(shapers.values()), None))
    found.puzzled((*QUEUES, keys.SHAPED), policy.strays if policy else ())
    return found


def _read_marking(found: Found, queue: QueueKeys, block: Block) -> None:
    slot = "afd" if "afd" in block.lines else WRED
    marks, origin = block.value(slot).endswith("ecn"), block.where(slot)
    found.put(queue.ecn, marks, origin)
    found.put(queue.wred, slot in block.lines and not marks, origin)
    if not marks:
        return
    if ramp := _ramp(block.value(slot)):
        found.put(queue.ecn_min, Threshold(ramp[0], "bytes"), origin)
        found.put(queue.ecn_max, Threshold(ramp[1], "bytes"), origin)
        found.put(queue.ecn_probability, float(ramp[2]), origin)
    else:
        reason = f"`{slot} {block.value(slot)}` gives no thresholds in bytes"
        found.doubt((queue.ecn_min, queue.ecn_max, queue.ecn_probability), reason, origin)


def _ramp(value: str) -> tuple[int, int, int] | None:
    match = grammar.RAMP.fullmatch(value)
    if not match or "packets" in (match[2], match[4]):
        return None
    return int(match[1]) * _BYTES[match[2]], int(match[3]) * _BYTES[match[4]], int(match[5])


def changed(old: Queues, wanted: Settings) -> Queues:
    new = {group: dict(body) for group, body in old.items()}
    _schedule(new, wanted)
    for group, body in new.items():
        _mark(body, keys.QUEUE[group], wanted)
    return new


def _schedule(new: Queues, wanted: Settings) -> None:
    was = {group: None if PRIORITY in body else _share(body) for group, body in new.items()}
    shares = dict(was)  # None where the queue is strict
    for group, queue in enumerate(keys.QUEUE):
        if wanted.get(queue.strict):
            shares[group] = None
        elif queue.share in wanted:
            shares[group] = round(wanted[queue.share])
        elif queue.strict in wanted:
            shares[group] = shares[group] or 0
    if shares == was:
        return
    # Shares may total 100 at most. Queue 0 starts with all of it, so it yields even where unlisted queues are kept.
    for group in (0,) if wanted.get(keys.UNLISTED) == "keep" else keys.QUEUES:
        excess = sum(filter(None, shares.values())) - 100
        if excess > 0 and (share := shares[group]) and keys.QUEUE[group].share not in wanted:
            shares[group] = max(0, share - excess)
    for group, share in shares.items():
        others = {slot: value for slot, value in new[group].items() if slot not in _SCHEDULING}
        new[group] = ({PRIORITY: f"level {_TOP + 1 - group}"} if share is None else {REMAINING: str(share)}) | others


def _mark(body: dict[str, str], queue: QueueKeys, wanted: Settings) -> None:
    slot = "afd" if "afd" in body else WRED
    marked = body.get(slot, "").endswith("ecn")
    dropped = slot in body and not marked
    marks = wanted.values.get(queue.ecn, marked and not wanted.get(queue.wred))
    drops = wanted.values.get(queue.wred, dropped) and not marks
    old = _ramp(body.get(WRED, ""))
    low, high, probability = old or USUAL_RAMP
    asked = (wanted.get(queue.ecn_min), wanted.get(queue.ecn_max))
    low, high = (round(depth.amount) if depth else kept for depth, kept in zip(asked, (low, high), strict=True))
    ramp = (low, high, round(wanted.values.get(queue.ecn_probability, probability)))
    if (marks, drops) == (marked, dropped) and (not marks or ramp == (old or USUAL_RAMP)):
        return
    match = grammar.RAMP.fullmatch(body.pop(slot, ""))
    if marks or drops:
        body.pop("queue-limit", None)  # the switch refuses the two together
        unit = "bytes" if low % 1024 or high % 1024 else "kbytes"
        body[WRED] = (
            f"minimum-threshold {low // _BYTES[unit]} {unit} maximum-threshold {high // _BYTES[unit]} {unit}"
            f" drop-probability {ramp[2]} weight {match[6] if match else 0}{' ecn' if marks else ''}"
        )


def policy_of(new: Queues) -> Block:
    return Block(classes={class_of("queuing", group): Block.of(new[group]) for group in reversed(keys.QUEUES)})


def objections(new: Queues) -> Iterator[str]:
    """Why the switch would refuse these queues."""
    strict = [group for group, body in new.items() if PRIORITY in body]
    if strict and (strict[0] == 0 or strict != list(range(strict[0], _TOP + 1))):
        yield f"strict queues must run down from 7 with no gap, and would be {strict}; name those that are kept"
    if (total := sum(int(body.get(REMAINING, 0)) for body in new.values())) > 100:
        yield f"with the shares that are kept, the queues would total {total}%; name the other queues"
    for group, body in new.items():
        if (ramp := _ramp(body.get(WRED, ""))) and ramp[0] > ramp[1]:
            yield f"the ECN minimum of queue {group} would be above its maximum; give both"
