"""The settings of the ports that the same overrides reach on the same hardware, worked out once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Origins, Settings
from dlnet_cfg.fabric.topology import Cable, Hardware, Port
from dlnet_cfg.intent import classes, layers
from dlnet_cfg.intent.derive import derive
from dlnet_cfg.intent.layers import Layers, Written
from dlnet_cfg.intent.mistakes import Mistakes
from dlnet_cfg.intent.model import Intent
from dlnet_cfg.intent.values import KEEP
from dlnet_cfg.platforms.base import Fit, Limitation

Stack = tuple[int, ...]  # overrides, in order

_MAIN: tuple[Key[Any], ...] = (keys.MTU, keys.TRUST, keys.LINK_PAUSE, *keys.DSCP, *keys.PCP, *keys.PFC)
_MAIN_ON_SWITCHES = (*_MAIN, *(key for queue in keys.QUEUE for key in queue), keys.WATCHDOG)
_MAIN_ON_NICS = (
    *_MAIN,
    *(key for queue in keys.QUEUE for key in (queue.strict, queue.share)),
    *keys.DCQCN,
    *(keys.CNP_DSCP, keys.CNP_PRIORITY, keys.RDMA_CM_TOS, keys.FORCED_TOS, keys.NCCL_TC, keys.UCX_TC),
)


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    asked: Settings  # before the platform rounds them
    settings: Settings
    origins: Origins
    limitations: Sequence[tuple[Limitation, Origin | None]] = ()


def _unknown(asked: Settings, is_nic: bool, reason: str) -> Settings:
    main = _MAIN_ON_NICS if is_nic else _MAIN_ON_SWITCHES
    return Settings(asked.values, dict.fromkeys((*main, *asked.owned()), reason))


def _fit(hardware: Hardware, asked: Settings) -> Fit:
    return platforms.get(hardware.platform).fit(hardware, asked)


def sizes_headroom(hardware: Hardware | None) -> bool:
    """Whether a port's settings depend on its cable."""
    return hardware is not None and platforms.get(hardware.platform).sizes_headroom


def _with_cable(asked: Settings, origins: Origins, policy: Written, cable: Cable) -> tuple[Settings, Origins]:
    """A length that the policy does not give is the link's, and has the link's origin."""
    is_omitted = keys.CABLE_LENGTH not in asked and policy["buffers"]["cable_length"].value is not KEEP
    facts: dict[Key[Any], Any] = {keys.LINK_SPEED: cable.speed, keys.LINK_LENGTH: cable.length if is_omitted else None}
    told = asked.updated({key: value for key, value in facts.items() if value is not None})
    return told, {key: origin for key, origin in origins.items() if not (is_omitted and key == keys.CABLE_LENGTH)}


class Profiles:
    def __init__(self, intent: Intent, mistakes: Mistakes) -> None:
        self._mistakes = mistakes
        self._shared = reduce(Layers.under, intent.policies, Layers(Written(None, intent.root.origin._replace(rank=0))))
        self._overrides = [
            layers.written(override.policy, intent.root.find("overrides", index, "policy"), len(intent.files) + index)
            for index, override in enumerate(intent.document.overrides)
        ]
        self._is_whole = intent.gaps.sections.isdisjoint(("policy", "overrides"))
        self._profiles: dict[Hashable, Profile] = {}
        self._last: list[tuple[int, Layers]] = []  # the overrides of the last stack, each with the merge so far
        self._merged = cache(self._merge)
        self._derived = cache(self._derive)
        self._fit = cache(_fit)

    def of(self, port: Port, stack: Stack) -> Profile:
        device = port.device
        jobs = device.is_host and port.carries_jobs
        cable = port.cable if not device.is_host and sizes_headroom(port.hardware) else None
        key = (stack, id(port.hardware), device.is_host, device.managed, jobs, cable and (cable.speed, cable.length))
        if key not in self._profiles:
            self._profiles[key] = self._profile(stack, port.hardware, device.is_host, device.managed, jobs, cable)
        return self._profiles[key]

    def _layered(self, stack: Stack) -> Layers:
        """Stacks mostly start alike, with the overrides that reach every port, and that start is merged once."""
        last, alike = self._last, 0
        while alike < min(len(last), len(stack)) and last[alike][0] == stack[alike]:
            alike += 1
        del last[alike:]
        merged = last[-1][1] if last else self._shared
        for index in stack[alike:]:
            merged = merged.under(self._overrides[index])
            last.append((index, merged))
        return merged

    def _merge(self, stack: Stack) -> tuple[Layers, list[classes.Class]]:
        merged = self._layered(stack)
        found = classes.classes_of(merged.policy, self._shared.policy)
        if self._is_whole:
            classes.check(found, self._mistakes)
        return merged, found

    def _derive(self, stack: Stack, is_nic: bool, family: str | None, jobs: bool) -> tuple[Settings, Origins]:
        return derive(*self._merged(stack), is_nic=is_nic, family=family, carries_jobs=jobs)

    def _profile(
        self, stack: Stack, hardware: Hardware | None, is_nic: bool, managed: bool, jobs: bool, cable: Cable | None
    ) -> Profile:
        policy = self._merged(stack)[0].policy
        has_raw = is_nic and policy["dcqcn"]["raw"].is_set
        asked, origins = self._derived(stack, is_nic, hardware.platform if hardware and has_raw else None, jobs)
        if not managed or hardware is None:
            return Profile(asked, _unknown(asked, is_nic, "the device is not managed"), origins)
        if self._mistakes or not self._is_whole:
            return Profile(asked, asked, origins)  # the intent will be refused, and platforms are spared it
        told, origins = _with_cable(asked, origins, policy, cable) if cable else (asked, origins)
        fit = self._fit(hardware, told)
        limitations = [(limitation, origins.get(limitation.key)) for limitation in fit.limitations]
        return Profile(asked, fit.settings, origins, limitations)
