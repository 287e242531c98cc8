"""Edits a switch's tree until its ports have the wanted settings."""

import re
from dataclasses import replace

from dlnet_cfg.fabric import keys, meaning, units
from dlnet_cfg.fabric.settings import Ports, Settings
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.fabric.values import Duplex, Threshold
from dlnet_cfg.platforms import keysets, telemetry
from dlnet_cfg.platforms.base import CannotChangeError, Reading
from dlnet_cfg.platforms.eos import binding, effective, gnmi, mmu, models, mtu, spelling, vocabulary
from dlnet_cfg.platforms.eos.binding import edited, with_lines
from dlnet_cfg.platforms.eos.grammar import Block, Ramp, in_force, queue_slot
from dlnet_cfg.platforms.eos.spelling import Edits
from dlnet_cfg.platforms.eos.tree import Config, Section
from dlnet_cfg.platforms.guards import differing

_NOT_IN_PROFILE = frozenset((keys.MTU, keys.LINK_PAUSE, *keysets.LANES, *vocabulary.BUFFERS, *vocabulary.SERVICES))


def map_default(slot: str) -> int | None:
    """What an empty map slot means; None for any other slot."""
    field, _, number = slot.partition(" ")
    if field in ("dscp", "cos"):
        return vocabulary.default_class(field, int(number))
    return int(number) if field == "class" else None


class Target:
    def __init__(self, reading: Reading[Config], device: Device, settings: Ports, ours: Ports) -> None:
        """`ours` is every port of the intent, whether or not it is part of this step."""
        self._before, self._device, self._settings, self._ours = reading, device, settings, ours
        self._cell = device.hardware.chip.cell if device.hardware else None
        in_use, reported = reading.tree.queue_keyword(), models.find(reading.tree.model)
        known = models.queue_keyword(device.hardware, in_use) if device.hardware else in_use
        self._keyword = known or (reported.queue_keyword if reported else models.QUEUE_KEYWORDS[0])

    def tree(self) -> Config:
        before = self._before.tree
        tree = self._switch_wide(before, self._watchdog() | self._kill_switch() | self._balancing())
        tree = gnmi.granted(tree, telemetry.asked(self._settings.values()))
        held = effective.read(tree, self._device).settings
        revived = "pfc off" in in_force(before.switch.lines) and "pfc off" not in tree.switch.lines
        wanted = {name: self._with_kept_pfc(name, revived) for name in self._settings}
        wrong = {name: differing(wanted[name], held[name], self._cell) for name in wanted}
        for name in wanted:
            if keys.MTU in wrong[name]:
                tree = self._mtu(tree, name)
            if keys.LINK_PAUSE in wrong[name]:
                edits = spelling.link_pause(wanted[name])
                for bundle in tree.holders(name)[1:]:
                    tree = with_lines(tree, bundle, _cleared(edits))
                tree = with_lines(tree, name, edits)
        # A port-channel's lines reach all of its members, so they change together.
        units = {tree.holders(name)[-1] for name in wanted if wrong[name] - _NOT_IN_PROFILE}
        tree = self._profiles(tree, {name: wanted[name] for name in wanted if tree.holders(name)[-1] in units})
        return self._buffers(binding.without_unused(self._maps(tree)))

    def _buffers(self, tree: Config) -> Config:
        """These come last, since a port's alpha depends on which of its priorities are lossless."""
        if not any(key in settings for settings in self._settings.values() for key in vocabulary.BUFFERS):
            return tree
        if not mmu.is_present(tree, self._device):
            raise CannotChangeError("the switch has deep buffers, and no MMU profile; write buffers: keep for it")
        return mmu.granted(tree, self._settings, effective.read(tree, self._device).settings)

    @staticmethod
    def _switch_wide(tree: Config, edits: Edits) -> Config:
        return replace(tree, switch=replace(tree.switch, lines=edited(tree.switch.lines, edits)))

    def _balancing(self) -> Edits:
        held = self._before.settings
        return spelling.balancing(
            settings
            for name, settings in self._settings.items()
            if keys.LOAD_BALANCING in differing(settings, held[name], self._cell)
        )

    def _kill_switch(self) -> Edits:
        needed = any(settings.get(key) is Duplex.ON for settings in self._settings.values() for key in keys.PFC)
        return {"pfc off": None} if needed else {}

    def _watchdog(self) -> Edits:
        held = self._before.settings
        asking = [
            settings
            for name, settings in self._settings.items()
            if differing(settings, held[name], self._cell).intersection(keysets.WATCHDOG)
        ]
        if asking and all(settings.get(keys.WATCHDOG) is False for settings in self._ours.values()):
            return {"timeout": None}
        edits = spelling.watchdog(dict.fromkeys(each for each in asking if each.get(keys.WATCHDOG) is not False))
        armed = "timeout" in in_force(self._before.tree.switch.lines)
        if not armed and any(settings.get(keys.WATCHDOG) for settings in asking):
            return spelling.timer("timeout", vocabulary.FALLBACK_TIMEOUT) | edits
        return edits

    def _maps(self, tree: Config) -> Config:
        """Entries that only match an unconfirmed default are spelt out too, when we take a switch over or remap it."""
        held = in_force(tree.switch.lines)
        edits = spelling.maps(dict.fromkeys(self._settings.values()), self._keyword)
        moved = any(
            (line.value if line else map_default(slot)) != (held[slot].value if slot in held else map_default(slot))
            for slot, line in edits.items()
        )
        was_ours, is_ours = (
            any(name.startswith(spelling.OURS) for name in each.profiles) for each in (self._before.tree, tree)
        )
        return self._switch_wide(tree, edits) if moved or (is_ours and not was_ours) else tree

    def _with_kept_pfc(self, name: str, revived: bool) -> Settings:
        """Switching PFC on would also wake any priority that a dormant line names."""
        settings, held = self._settings[name], self._before.settings[name]
        if not (revived or any(settings.get(key) is Duplex.ON for key in keys.PFC)):
            return settings
        return settings.updated({key: held[key] for key in keys.PFC if key not in settings and key in held})

    def _mtu(self, tree: Config, name: str) -> Config:
        settings = self._settings[name]
        size = settings[keys.MTU]
        exact = mtu.is_routed(tree, name) and not settings.get(keys.MTU_IS_FLOOR)
        for at, limit in enumerate(mtu.limits(tree, name, self._device.ports.get(name))):
            if limit.slot and (limit.mtu < size or (exact and at == 0 and limit.mtu != size)):
                lifted: Edits = {limit.slot: None}
                edits = spelling.lines("interface", f"mtu {size}") if limit.slot == "mtu" else lifted
                tree = with_lines(tree, limit.interface, edits)
            elif limit.mtu < size <= models.MAX_MTU:
                raise CannotChangeError(
                    f"{name} is a trunk with several SVIs; raise the MTU of the one that carries RDMA"
                )
        return tree

    def _profiles(self, tree: Config, wanted: Ports) -> Config:
        needs: dict[str, Section] = {}
        armed = "timeout" in in_force(tree.switch.lines)
        for name, settings in wanted.items():
            held = self._before.tree.merged(name)
            edits = spelling.profile(settings, self._keyword, watched=armed) | _port_timer(settings, held)
            for queue in keys.QUEUES:
                edits |= self._ramp(name, settings, held, queue)
            for holder in tree.holders(name):
                interface = tree.interfaces[holder]
                old = tree.profiles.get(interface.profile or "", Section(tree.switch.origin))
                lines = edited(in_force(old.lines), edits | _overriding(tree, name, settings, old.lines))
                needs[holder] = Section(old.origin, lines, old.doubts)
                tree = with_lines(tree, holder, _cleared(edits) | _overriding(tree, name, settings, interface.lines))
        return binding.bind(tree, needs)

    def _ramp(self, name: str, settings: Settings, held: Block, number: int) -> Edits:
        """One line holds the whole ramp, so its kept parts come from the line that is there."""
        queue, slot = keys.QUEUE[number], queue_slot(number, "ecn")
        if settings.get(queue.ecn) is False or not any(key in settings for key in vocabulary.marking(number)):
            return {}
        old: Ramp | None = held[slot].value if slot in held else None
        low, high = settings.get(queue.ecn_min) or (old and old.low), settings.get(queue.ecn_max) or (old and old.high)
        if not (low and high):
            raise CannotChangeError(f"ECN on queue {number} of {name} needs a min and a max, and the switch has none")
        if old and self._cell and low.unit != high.unit:  # the one that changes chooses the unit
            unit = high.unit if low == old.low else low.unit
            low, high = _converted(low, unit, self._cell), _converted(high, unit, self._cell)
        if low.unit == high.unit and low.amount > high.amount:
            ends = f"from {units.depth(low)} to {units.depth(high)}"
            raise CannotChangeError(f"ECN on queue {number} of {name} would run backwards, {ends}")
        probability = settings.get(queue.ecn_probability)
        ramp = Ramp(low, high, None if probability is None else round(probability), old.weight if old else None)
        if old and ramp.probability in (None, old.probability or 100):
            ramp = ramp._replace(probability=old.probability)
        if ramp == old:
            return {slot: held[slot]}
        if not (text := spelling.ecn_line(ramp)):
            raise CannotChangeError(f"the ECN thresholds of queue {number} on {name} would be in different units")
        return spelling.lines("queue", text, mode=f"{self._keyword} {number}")


def _cleared(edits: Edits) -> Edits:
    return dict.fromkeys(edits)


def _converted(depth: Threshold, unit: str, cell: int) -> Threshold:
    size = meaning.in_bytes(depth, cell)
    if size is None or unit not in ("bytes", "cells"):
        return depth
    return Threshold(size, "bytes") if unit == "bytes" else Threshold(max(1, round(size / cell)), "cells")


def _port_timer(settings: Settings, held: Block) -> Edits:
    """A port's own timers beat the switch's. They share one line, in which the kept ones stay."""
    if "port timer" not in held or not any(key in settings for key in keysets.WATCHDOG):
        return {}
    if settings.get(keys.WATCHDOG) is False:
        return {"port timer": None}
    text = held["port timer"].text
    for key, word in vocabulary.WATCHDOG_TIMERS.items():
        if key in settings:
            text = re.sub(rf"{word} \S+", f"{word} {spelling.seconds(settings[key])}", text)
    return spelling.lines("profile", text)


def _overriding(tree: Config, name: str, settings: Settings, block: Block) -> Edits:
    """Removes the lines of one block that would beat a switch-wide setting of ours."""
    lines = in_force(block)
    edits: Edits = {}
    action = lines.get("port action")
    if action and settings.get(keys.WATCHDOG_ACTION) not in (None, action.value):
        edits["port action"] = None
    for slot in ("policy", "traffic policy") if settings.get(keys.RECLASSIFIED) is False else ():
        policy = tree.policies.get((slot, lines[slot].value)) if slot in lines else None
        if policy and policy.reclassifies:
            if policy.does_more:
                cause = f"the policy {lines[slot].value} on {name} overrides the DSCP map, and does more than that"
                raise CannotChangeError(f"{cause}; take the `set` lines out of it, or write dscp: keep")
            edits[slot] = None
    return edits
