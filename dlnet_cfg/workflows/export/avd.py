"""Arista AVD's structured config. It is a translation of what `compile` writes for EOS, line by line."""

import re
from functools import cache
from typing import Any

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.platforms.eos import grammar, parser
from dlnet_cfg.platforms.eos.grammar import DLB, MMU, PFC, WATCHDOG, Line
from dlnet_cfg.platforms.eos.tree import Config, Section
from dlnet_cfg.workflows.export import yaml_text
from dlnet_cfg.workflows.export.notes import Notes
from dlnet_cfg.workflows.export.result import Export, vetted
from dlnet_cfg.workflows.scope import managed

Tree = dict[str, Any]
# A line's pattern, and where its parts go: a dotted path for each, with a constant or the number of a group.
Forms = dict[str, dict[str, int | str | bool]]

_ECN = "random_detect.ecn.threshold"
_PROFILE: Forms = {
    "qos trust (dscp|cos)": {"trust": 1},
    "no qos trust": {"trust": "disabled"},
    f"{PFC} on": {"priority_flow_control.enabled": True},
}
_QUEUE: Forms = {
    "(priority strict|no priority)": {"priority": 1},
    r"bandwidth percent (\d+)": {"bandwidth_percent": 1},
    r"random-detect ecn minimum-threshold (\d+) (\w+) maximum-threshold (\d+) \2(?: max-mark-probability (\d+))?": {
        f"{_ECN}.units": 2,
        f"{_ECN}.min": 1,
        f"{_ECN}.max": 3,
        f"{_ECN}.max_probability": 4,
    },
}
_INTERFACE: Forms = {
    r"mtu (\d+)": {"mtu": 1},
    "flowcontrol receive (on)": {"flowcontrol.received": 1},
    r"service-profile (\S+)": {"service_profile": 1},
}
_MMU_PROFILE: Forms = {
    r"ingress threshold (\S+)": {"ingress.threshold": 1},
    r"ingress headroom (bytes) (\d+)": {"ingress.headroom.unit": 1, "ingress.headroom.memory": 2},
}
_TRANSPORT: Forms = {r"ssl profile (\S+)": {"ssl_profile": 1}, r"port (\d+)": {"port": 1}, r"vrf (\S+)": {"vrf": 1}}
_SWITCH: Forms = {
    rf"{WATCHDOG} default timeout (\S+)": {"priority_flow_control.watchdog.timeout": 1},
    rf"{WATCHDOG} default recovery-time (\S+)": {"priority_flow_control.watchdog.recovery_time": 1},
    rf"{WATCHDOG} default polling-interval (\S+)": {"priority_flow_control.watchdog.polling_interval": 1},
    f"{WATCHDOG} action (drop|errdisable)": {"priority_flow_control.watchdog.action": 1},
    rf"{MMU} queue profile (\S+) apply": {"platform.trident.mmu.active_profile": 1},
    rf"{MMU} headroom-pool limit (bytes) (\d+)": {
        "platform.trident.mmu.headroom_pool.unit": 1,
        "platform.trident.mmu.headroom_pool.limit": 2,
    },
    DLB: {"ip_hardware.fib.load_balance_distribution.dynamic.enabled": True},
}
_NUMBERS = frozenset(("bandwidth_percent", "min", "max", "max_probability", "mtu", "memory", "port", "limit"))
_MAP = re.compile("qos map (dscp|cos|traffic-class) (.+)")
_NO_DROP = re.compile(f"{PFC} priority ([0-7]) no-drop")
_REMARK = re.compile(r"^ *! (.+?)\.?$", re.MULTILINE)


def _put(tree: Tree, path: str, value: Any) -> Any:
    """Returns what the path then holds; a value that is there stays."""
    *parents, leaf = path.split(".")
    for parent in parents:
        tree = tree.setdefault(parent, {})
    return tree.setdefault(leaf, value)


def _translated(text: str, forms: Forms, tree: Tree) -> bool:
    for pattern, places in forms.items():
        if match := re.fullmatch(pattern, text):
            for path, part in places.items():
                if (value := part if isinstance(part, bool | str) else match[part]) is not None:
                    _put(tree, path, int(value) if path.rpartition(".")[2] in _NUMBERS else value)
            return True
    return False


class _Translation:
    """A line for which AVD has no key goes under `eos_cli`, so none is lost."""

    def __init__(self, config: Config) -> None:
        self.tree: Tree = {}
        self.verbatim: list[str] = []
        self._commands: list[str] = []
        for name, profile in config.profiles.items():
            self._profile(name, profile)
        for name, interface in config.interfaces.items():
            self._interface(name, interface)
        for name, profile in config.mmu_profiles.items():
            entry = self._entry("platform.trident.mmu.queue_profiles", name)
            self._block([f"{MMU} queue profile {name}"], profile, _MMU_PROFILE, entry)
        for name, transport in config.transports.items():
            entry = self._entry("management_api_gnmi.transport.grpc", name)
            self._block([grammar.GNMI, f"transport grpc {name}"], transport, _TRANSPORT, entry)
        self._switch(config.switch)
        if self._commands:
            self.tree["eos_cli"] = "".join(f"{command}\n" for command in self._commands)

    def _entry(self, path: str, name: str) -> Tree:
        entry = {"name": name}
        _put(self.tree, path, []).append(entry)
        return entry

    def _keep(self, modes: list[str], text: str) -> None:
        self.verbatim.append(text)
        self._commands += ["   " * depth + command for depth, command in enumerate((*modes, text))]
        self._commands.append("!")

    def _block(self, modes: list[str], section: Section, forms: Forms, entry: Tree) -> None:
        for line in section.lines.values():
            if not _translated(line.text, forms, entry):
                self._keep(modes, line.text)

    def _profile(self, name: str, profile: Section) -> None:
        entry = self._entry("qos_profiles", name)
        for line in profile.lines.values():
            if match := _NO_DROP.fullmatch(line.text):
                priority = {"priority": int(match[1]), "no_drop": True}
                _put(entry, "priority_flow_control.priorities", []).append(priority)
            elif not (_in_queue(line, entry) if line.mode else _translated(line.text, _PROFILE, entry)):
                self._keep([f"qos profile {name}", *filter(None, [line.mode])], line.text)

    def _interface(self, name: str, interface: Section) -> None:
        entry = self._entry("port_channel_interfaces" if name.startswith("Port-") else "ethernet_interfaces", name)
        if rest := [line.text for line in interface.lines.values() if not _translated(line.text, _INTERFACE, entry)]:
            self.verbatim += rest
            entry["eos_cli"] = "".join(f"{text}\n" for text in rest)

    def _switch(self, switch: Section) -> None:
        for text in grammar.join_maps(line.text for line in switch.lines.values()):
            if match := _MAP.fullmatch(text):
                _put(self.tree, f"qos.map.{match[1].replace('-', '_')}", []).append(match[2])
            elif not _translated(text, _SWITCH, self.tree):
                self._keep([], text)


def _in_queue(line: Line, profile: Tree) -> bool:
    keyword, number = line.mode.split()
    queues = _put(profile, f"{keyword.replace('-', '_')}s", [])
    if not queues or queues[-1]["id"] != int(number):
        queues.append({"id": int(number)})
    return _translated(line.text, _QUEUE, queues[-1])


def _structured(config: str) -> tuple[str, list[str]]:
    """A compiled config as YAML, and what is to be said of it."""
    translation = _Translation(parser.parse({"compiled": config}))
    remarks = _REMARK.findall(config)[1:]  # the first is its heading
    verbatim = (f"AVD has no key for `{text}`, so it is under eos_cli" for text in translation.verbatim)
    return yaml_text.dump(translation.tree), list(dict.fromkeys((*remarks, *verbatim)))


def export(fabric: Fabric) -> Export:
    findings, notes, structured = vetted(fabric), Notes(), cache(_structured)
    documents = {}
    for device in managed(fabric):
        platform = platforms.of(device)
        if platform.name != "eos":
            notes.add(f"left out, since AVD does not configure {platform.name}", [device.name])
            continue
        settings = fabric.settings_of(device)
        (config,) = platform.render(device, settings).values()
        body, remarks = structured(config)
        documents[device.name] = "---\n" + yaml_text.dump({"hostname": device.name}) + body
        for remark in remarks:
            notes.add(remark, [device.name])
        for least in sorted({each[keys.MTU] for each in settings.values() if each.get(keys.MTU_IS_FLOOR)}):
            notes.add(f"AVD has no least MTU, so `min: {least}` is exact, and lowers a larger one", [device.name])
    if not documents:
        raise notes.nothing_for("AVD", "a managed switch with `platform: eos`")
    heading = notes.heading("AVD structured config: only what the intent owns. Merge it with the rest of the switch's.")
    files = {f"{name}.yml": heading + document for name, document in documents.items()}
    return Export(heading + "".join(documents.values()), notes, files, findings)
