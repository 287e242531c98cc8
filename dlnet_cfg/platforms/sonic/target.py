"""The rows that give ports their settings."""

from collections.abc import Collection, Mapping
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.meaning import same
from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.units import MILLISECOND
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms import keysets
from dlnet_cfg.platforms.shares import whole_percents
from dlnet_cfg.platforms.sonic import buffers, effective, tree, vocabulary
from dlnet_cfg.platforms.sonic.draft import Draft
from dlnet_cfg.platforms.sonic.tree import Config, Row, Tables

_QOS = "PORT_QOS_MAP"
_TRUSTED = {
    Trust.DSCP: ("dscp_to_tc_map",),
    Trust.PCP: ("dot1p_to_tc_map",),
    Trust.BOTH: tuple(vocabulary.CLASSIFIERS),
    Trust.NONE: (),
}


def differing(wanted: Settings, held: Settings) -> set[Key[Any]]:
    return {key for key, value in wanted.owned().items() if not same(value, held.get(key))}


def tables(config: Config, device: Device, wanted: Ports, held: Ports) -> Tables:
    """Rewrites only the rows behind a setting that differs from what is held."""
    draft = Draft(config)
    for name in sorted(wanted, key=natural):
        _Port(draft, name, wanted[name], held.get(name, Settings())).write(device)
    return draft.finish()


def _listed(priorities: Collection[int]) -> str:
    return ",".join(map(str, sorted(priorities)))


class _Port:
    def __init__(self, draft: Draft, name: str, wanted: Settings, held: Settings) -> None:
        self._draft, self._name, self._wanted, self._held = draft, name, wanted, held
        self._final = held.updated(wanted.values)
        self._moving = differing(wanted, held)
        self._qos = draft.config.fields(_QOS, name)
        self._was_paused, self._paused = (
            frozenset(n for n, key in enumerate(keys.PFC) if each.get(key) in (Duplex.ON, Duplex.TX))
            for each in (held, self._final)
        )

    def _moves(self, group: Collection[Key[Any]]) -> bool:
        return not self._moving.isdisjoint(group)

    def write(self, device: Device) -> None:
        if keys.MTU in self._moving:
            self._mtu(device)
        if self._moves(vocabulary.CLASSIFICATION):
            self._maps()
        if self._moves(keys.PFC):
            self._pauses()
        if self._moves(keysets.SCHEDULING):
            self._scheduling()
        for number, marking in enumerate(vocabulary.MARKING):
            if self._moves(marking):
                self._marking(number)
        if self._moves(keysets.WATCHDOG):
            self._watchdog()
        if keys.CABLE_LENGTH in self._moving:
            table, row = buffers.cable_row(self._draft.config, self._name).path
            self._draft.put(table, row, self._name, f"{self._wanted[keys.CABLE_LENGTH]:.0f}m")

    def _mtu(self, device: Device) -> None:
        config, mtu = self._draft.config, self._wanted[keys.MTU]
        own, *vlans = effective.mtu_rows(config, self._name, device)
        self._draft.put(own[0], own[1], "mtu", str(mtu))
        if own[0] != "PORT" and not config.is_whole:
            self._draft.put("PORT", self._name, "mtu", str(mtu))  # a file need not know the port-channel's members
        for table, vlan in vlans:
            if int(config.row(table, vlan).get("mtu", vocabulary.DEFAULT_MTU)) < mtu:
                self._draft.put(table, vlan, "mtu", str(mtu))

    def _bound(self, field: str) -> Row:
        return self._draft.bound(_QOS, self._name, field)

    def _classifiers(self) -> dict[str, Row]:
        """The maps that the port will classify by, as they stand."""
        maps = {field: self._bound(field) for field in vocabulary.CLASSIFIERS}
        trust = self._wanted.get(keys.TRUST)
        used = [field for field, table in vocabulary.CLASSIFIERS.items() if maps[field] or self._moves(table)]
        maps["dscp_to_tc_map"] = maps["dscp_to_tc_map"] or self._draft.bound(_QOS, "global", "dscp_to_tc_map")
        return {field: maps[field] or {"0": "0"} for field in (_TRUSTED[trust] if trust else used)}

    def _maps(self) -> None:
        identity = {str(number): str(number) for number in keys.PRIORITIES}
        maps, queues, groups = self._classifiers(), identity | self._bound("tc_to_queue_map"), self._groups()
        lanes = [
            (maps[field], str(value), lane)
            for field in maps
            for value, key in enumerate(vocabulary.CLASSIFIERS[field])
            if (lane := self._wanted.get(key))
        ]
        for classes, value, lane in lanes:
            if value not in classes or self._lane(classes[value], groups, queues) != lane:
                queues[str(lane.priority)] = str(lane.queue)
                groups[str(lane.priority)] = self._group(lane.priority, groups)
        for classes, value, lane in lanes:
            if value not in classes or self._lane(classes[value], groups, queues) != lane:
                classes[value] = str(lane.priority)
        for field in vocabulary.CLASSIFIERS:
            self._draft.bind(_QOS, self._name, field, maps.get(field, {}))
        if maps or self._paused:
            stopped = identity | self._bound("pfc_to_queue_map") | {str(n): queues[str(n)] for n in self._paused}
            for field, body in (("tc_to_queue_map", queues), ("tc_to_pg_map", groups), ("pfc_to_queue_map", stopped)):
                self._draft.bind(_QOS, self._name, field, body)

    def _lane(self, number: str, groups: Row, queues: Row) -> Lane | None:
        found = [str(each) for each in (number, groups.get(str(number)), queues.get(str(number)))]
        if not all(map(vocabulary.is_count, found)):
            return None
        return vocabulary.lane(int(found[0]), int(found[1]), int(found[2]), self._paused)

    def _group(self, priority: int, groups: Row) -> str:
        """A lossy class stays in its group, unless that is or was a lossless one."""
        if priority in self._paused:
            return str(priority)
        held = str(groups.get(str(priority), vocabulary.LOSSY_GROUP))
        return str(vocabulary.LOSSY_GROUP) if held in map(str, self._paused | self._was_paused) else held

    def _groups(self) -> Row:
        groups = {str(number): str(vocabulary.LOSSY_GROUP) for number in keys.PRIORITIES} | self._bound("tc_to_pg_map")
        return groups | {str(number): self._group(number, groups) for number in self._paused ^ self._was_paused}

    def _pauses(self) -> None:
        draft, name = self._draft, self._name
        draft.put(_QOS, name, "pfc_enable", _listed(self._paused))
        listed = str(self._qos.get("pfcwd_sw_enable", _listed(self._was_paused)))
        watched = {each for each in self._paused if str(each) in listed or each not in self._was_paused}
        draft.put(_QOS, name, "pfcwd_sw_enable", _listed(self._paused if self._final.get(keys.WATCHDOG) else watched))
        asymmetric = any(self._wanted.get(key) is Duplex.RX for key in keys.PFC)
        if asymmetric or any(self._held.get(key) is Duplex.RX for key in self._moving):
            draft.put("PORT", name, "pfc_asym", "on" if asymmetric else "off")
        for priority in sorted(self._paused) if draft.config.is_dynamic else ():
            if not buffers.is_lossless(draft.config, name, priority):
                draft.put("BUFFER_PG", f"{name}|{priority}", "profile", buffers.COMPUTED)

    def _weights(self, bodies: Mapping[int, Row]) -> dict[int, int]:
        """Weights are percentages. What our shares leave goes to the queues whose share is kept, in their ratio."""
        weighted = [number for number, queue in enumerate(keys.QUEUE) if not self._final.get(queue.strict)]
        ours = {n: share for n in weighted if (share := self._wanted.get(keys.QUEUE[n].share)) is not None}
        if any(share % 1 for share in ours.values()):
            return dict.fromkeys(weighted, 0)  # only a port with no weights reads so, and an undo asks for it back
        kept = {number: int(bodies[number].get("weight", 0)) for number in weighted if number not in ours}
        left = 100 - sum(ours.values())
        if not ours or left < 0.5:
            return kept | whole_percents(ours)
        if not any(kept.values()):
            named = [number for number in kept if keys.QUEUE[number].strict in self._wanted]
            kept |= dict.fromkeys(named or list(kept)[:1], 1)
        total = sum(kept.values())
        return whole_percents(ours) | whole_percents({n: left * weight / total for n, weight in kept.items()})

    def _scheduling(self) -> None:
        bodies = {number: self._draft.bound("QUEUE", f"{self._name}|{number}", "scheduler") for number in keys.QUEUES}
        weights = self._weights(bodies)
        for number, body in bodies.items():
            was_strict = body.get("type") == "STRICT"
            if number not in weights and not was_strict:
                body["type"] = "STRICT"
                body.pop("weight", None)
            elif weights.get(number):
                body |= {"type": "DWRR" if was_strict else body.get("type", "DWRR"), "weight": str(weights[number])}
            elif number in weights and (was_strict or "weight" in body):
                body.pop("type", None)
                body.pop("weight", None)
            self._draft.bind("QUEUE", f"{self._name}|{number}", "scheduler", body)

    def _marking(self, number: int) -> None:
        """Some chips judge by the red thresholds, so all three colours are alike."""
        queue, subject, final = keys.QUEUE[number], f"{self._name}|{number}", self._final
        body: Row = {}
        if final.get(queue.ecn) or final.get(queue.wred):
            old = self._draft.bound("QUEUE", subject, "wred_profile")
            ramp = {}
            for end, key, stock in zip(
                ("min", "max"), (queue.ecn_min, queue.ecn_max), vocabulary.STOCK_RAMP, strict=True
            ):
                depth = final.get(key)
                ramp[f"{end}_threshold"] = (
                    f"{depth.amount:.0f}" if depth else old.get(f"green_{end}_threshold", str(stock))
                )
            chance = final.get(queue.ecn_probability)
            ramp["drop_probability"] = old.get("green_drop_probability", "100") if chance is None else f"{chance:.0f}"
            body["ecn"] = "ecn_all" if final.get(queue.ecn) else "ecn_none"
            for colour in vocabulary.COLOURS:
                body |= {f"wred_{colour}_enable": "true", **{f"{colour}_{name}": each for name, each in ramp.items()}}
        self._draft.bind("QUEUE", subject, "wred_profile", body)

    def _watchdog(self) -> None:
        draft, name, wanted = self._draft, self._name, self._wanted
        row = draft.config.fields("PFC_WD", name)
        if wanted.get(keys.WATCHDOG) is False:
            for field in row:
                draft.put("PFC_WD", name, field, None)
            return
        if not self._held.get(keys.WATCHDOG) and self._paused:
            draft.put(_QOS, name, "pfcwd_sw_enable", _listed(self._paused))
        if draft.config.watchdog_is_blind:
            draft.put(*tree.POLLING, "enable")
        poll = str(draft.config.row("PFC_WD", "GLOBAL").get("POLL_INTERVAL", 0))
        if keys.WATCHDOG_POLL in self._moving:
            poll = str(wanted[keys.WATCHDOG_POLL] // MILLISECOND)
            draft.put("PFC_WD", "GLOBAL", "POLL_INTERVAL", poll)
        stock = max(vocabulary.STOCK_WATCHDOG_MS, int(poll) if vocabulary.is_count(poll) else 0)
        draft.put("PFC_WD", name, "action", wanted.get(keys.WATCHDOG_ACTION) or row.get("action", "drop"))
        for key, field in vocabulary.TIMERS.items():
            draft.put(
                "PFC_WD", name, field, str(wanted[key] // MILLISECOND if key in wanted else row.get(field, stock))
            )
