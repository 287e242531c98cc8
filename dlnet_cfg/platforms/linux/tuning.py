"""An intent's `host` settings. They are read and written only on a host whose intent has some."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dlnet_cfg.fabric import keys, units
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Attachment
from dlnet_cfg.platforms.linux import arp, cpuidle, moderation
from dlnet_cfg.platforms.linux.capture import Outputs
from dlnet_cfg.platforms.linux.links import Links

# What the scripts take from here.
FIGURES = {
    "cpus": cpuidle.CPUS,
    "shallow": cpuidle.SHALLOW,
    "guest_driver": cpuidle.GUEST_DRIVER,
    "arp_conf": arp.CONF,
    "arp_names": tuple(arp.NAMES),
}
_NOT_COLLECTED = "the collect script was compiled from an intent without `host`; use that of this intent's bundle"


@dataclass(frozen=True, slots=True)
class Tuning:
    moderations: Mapping[str, moderation.Moderation]  # by port
    deep_states: cpuidle.DeepStates | None
    sysctls: arp.Sysctls
    # By port, should a setting be missing.
    reasons: Mapping[tuple[str, Key[Any]], str] = field(repr=False, compare=False)

    def held(self, key: Key[Any], links: Links, port: str, attachment: Attachment) -> tuple[object, Origin]:
        """Raises LookupError with the cause."""
        if key in keys.ARP:
            if found := self.sysctls.in_effect(arp.addressed(links, port, attachment), key.rpartition(".")[2]):
                return found
        elif part := self.deep_states if key == keys.C_STATES else self.moderations.get(port):
            return part.setting, part.origin
        raise LookupError(self.reasons[port, key])

    def granted(self, wanted: Settings, links: Links, port: str, attachment: Attachment) -> "Tuning":
        """All that is wanted has been read."""
        moderations, deep_states, sysctls = dict(self.moderations), self.deep_states, self.sysctls
        if keys.INTERRUPT_MODERATION in wanted:
            moderations[port] = moderations[port].granted(wanted[keys.INTERRUPT_MODERATION])
        if deep_states and keys.C_STATES in wanted:
            deep_states = deep_states.granted(wanted[keys.C_STATES])
        for name, key in arp.NAMES.items():
            if key in wanted:
                sysctls = sysctls.granted(arp.addressed(links, port, attachment), name, wanted[key])
        return replace(self, moderations=moderations, deep_states=deep_states, sysctls=sysctls)


def read(outputs: Outputs, links: Links, *, expected: bool) -> Tuning | None:
    """None where nothing is `expected`, and the outputs show nothing."""
    try:
        deep_states, no_states = cpuidle.read(outputs), ""
    except LookupError as error:
        deep_states, no_states = None, str(error)
    moderations, sysctls = moderation.read(outputs), arp.read(outputs, links)
    if not (expected or moderations or deep_states or sysctls.values):
        return None
    reasons: dict[tuple[str, Key[Any]], str] = {}
    for port in outputs.ports:
        reasons[port, keys.INTERRUPT_MODERATION] = outputs.why_not(port, "`ethtool -c`", "ethtool -c")
        reasons[port, keys.C_STATES] = no_states
        reasons |= {(port, key): outputs.why_not(port, "`sysctl net.ipv4.conf`") for key in keys.ARP}
    if outputs.complete and not outputs.ran("grep cpuidle$"):
        reasons = dict.fromkeys(reasons, _NOT_COLLECTED)
    return Tuning(moderations, deep_states, sysctls, reasons)


def commands(old: Tuning | None, new: Tuning | None) -> list[str]:
    if old is None or new is None:
        return []
    nics = (moderation.commands(port, old.moderations[port], each) for port, each in new.moderations.items())
    cpus = cpuidle.commands(old.deep_states, new.deep_states) if old.deep_states and new.deep_states else []
    return [*(command for each in nics for command in each), *cpus, *arp.commands(old.sysctls, new.sysctls)]


def variables(settings: Settings) -> dict[str, str]:
    """Of a profile in the apply script."""
    time = settings.get(keys.INTERRUPT_MODERATION)
    return {
        "moderation": str(time // units.MICROSECOND) if isinstance(time, int) else time or "",
        "c_states": "" if keys.C_STATES not in settings else "on" if settings[keys.C_STATES] else "off",
        "arp": " ".join(f"{name}:{settings[key]}" for name, key in arp.NAMES.items() if key in settings),
    }
