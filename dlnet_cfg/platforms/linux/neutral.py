"""What the common part of a host's state means in neutral settings."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.keys import Key
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms.base import Reading
from dlnet_cfg.platforms.linux import environment, links
from dlnet_cfg.platforms.linux.capture import Line
from dlnet_cfg.platforms.linux.state import H, LinuxHost, LinuxNic

_POSSIBLE = {keys.CNP_DSCP: keys.DSCPS, keys.CNP_PRIORITY: keys.PRIORITIES}


class Sheet:
    """One port's settings while they are being filled in."""

    def __init__(self, nic: LinuxNic, anywhere: Origin) -> None:
        self._nic, self._anywhere = nic, anywhere
        self.values: dict[Key[Any], Any] = {}
        self.origins: dict[Key[Any], Origin] = {}
        self.unknown: dict[Key[Any], str] = {}
        self.assumed: set[Key[Any]] = set()

    def put(self, key: Key[Any], value: object, origin: Origin | None, *, assumed: bool = False) -> None:
        self.origins[key] = origin or self._anywhere
        if key in _POSSIBLE and value not in _POSSIBLE[key]:
            self.unknown[key] = f"the host shows {value}, which no NIC can hold"
            return
        self.values[key] = value
        if assumed:
            self.assumed.add(key)

    def lacks(self, part: str, missing: Iterable[Key[Any]]) -> None:
        self.unknown.update(dict.fromkeys(missing, self._nic.reasons[part]))


def reading(
    family: str, host: H, hostname: str | None, anywhere: Origin, fills: Sequence[Callable[[Sheet, H, Any], None]]
) -> Reading[H]:
    """`fills` add what the family's NICs have beyond MTU, the RDMA-CM defaults and the jobs' variables."""
    script = host.installed.script if host.installed else None
    variables = environment.variables(host.environment, script.text if script else "")
    settings, origins = {}, {}
    for port, nic in host.nics.items():
        sheet = Sheet(nic, anywhere)
        _mtu(sheet, host, nic)
        for fill in fills:
            fill(sheet, host, nic)
        _rdma_cm(sheet, host, nic)
        _tuning(sheet, host, nic)
        if nic.unusable:
            sheet.unknown = dict.fromkeys((*sheet.values, *sheet.unknown, *keys.DSCP), nic.unusable)
        _variables(sheet, variables)
        settings[port], origins[port] = Settings(sheet.values, sheet.unknown, sheet.assumed), sheet.origins
    digest = hashlib.sha256(f"{host!r}{host.tuning or ''}".encode()).hexdigest()
    return Reading(family, hostname, settings, origins, host, digest)


def _mtu(sheet: Sheet, host: LinuxHost[LinuxNic], nic: LinuxNic) -> None:
    if nic.port not in host.links:
        sheet.lacks("mtu", [keys.MTU])
        return
    try:
        link = links.narrowest(host.links, links.chain(host.links, nic.port, nic.attachment))
    except LookupError as error:
        sheet.unknown[keys.MTU] = str(error)
    else:
        sheet.put(keys.MTU, link.mtu, link.origin)


def flow_control(sheet: Sheet, host: LinuxHost[LinuxNic], nic: LinuxNic) -> None:
    qos = nic.qos
    if nic.pause is None:
        sheet.lacks("pause", [keys.LINK_PAUSE])
    else:
        sheet.put(keys.LINK_PAUSE, nic.pause, host.origins.get(f"pause.{nic.port}"))
    if qos.pfc is None:
        sheet.lacks("pfc", keys.PFC)
    for key, on in zip(keys.PFC, qos.pfc or (), strict=False):
        sheet.put(key, Duplex.of(on, on), qos.origins["pfc"])
    if host.lldpad:
        sheet.put(keys.DCBX_WILLING, True, host.origins["lldpad"])
    elif qos.host_dcbx is None:
        sheet.lacks("dcbx", [keys.DCBX_WILLING])
    else:
        unsure = qos.host_dcbx and host.lldpad is None
        sheet.put(keys.DCBX_WILLING, not qos.host_dcbx, qos.origins["host_dcbx"], assumed=unsure)


def _rdma_cm(sheet: Sheet, host: LinuxHost[LinuxNic], nic: LinuxNic) -> None:
    if (tos := host.numbers.get(nic.tos_path)) is None:
        sheet.lacks("tos", [keys.RDMA_CM_TOS])
    else:
        sheet.put(keys.RDMA_CM_TOS, tos, host.origins.get(nic.tos_path), assumed=not host.rdma_cm_loaded)
    if nic.roce_version:
        sheet.put(keys.ROCE_VERSION, nic.roce_version, host.origins.get(f"mode.{nic.port}"))


def _tuning(sheet: Sheet, host: LinuxHost[LinuxNic], nic: LinuxNic) -> None:
    if host.tuning is None:
        return
    for key in keys.HOST:
        try:
            sheet.put(key, *host.tuning.held(key, host.links, nic.port, nic.attachment))
        except LookupError as error:
            sheet.unknown[key] = str(error)


def _variables(sheet: Sheet, variables: Mapping[str, Line]) -> None:
    sheet.lacks("environment", [keys.job_env(name) for name in environment.TRAFFIC_CLASSES if name not in variables])
    for name, (value, origin) in sorted(variables.items()):
        sheet.put(keys.job_env(name), value, origin)
