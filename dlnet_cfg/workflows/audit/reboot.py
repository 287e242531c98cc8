"""Settings that hold now, and would not after a reboot."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache

from dlnet_cfg.drift.compare import DeviceDrift, Drift, cell_of, device_drift
from dlnet_cfg.drift.differences import judge
from dlnet_cfg.drift.snapshot import Snapshot, as_reading
from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.names import summary
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Device, Port
from dlnet_cfg.lint.audited import LOST_AT_REBOOT
from dlnet_cfg.lint.waivers import Waivers
from dlnet_cfg.platforms.base import Boot
from dlnet_cfg.workflows.audit.blocks import blocks
from dlnet_cfg.workflows.audit.entry import Entry, Kind, device_names, folded
from dlnet_cfg.workflows.audit.findings import also_wanted

_BOOT_FAULTS = {
    Boot.MISSING: "no boot unit is installed, so a reboot would undo the NICs' settings",
    Boot.DISABLED: "the boot unit is disabled, so a reboot would undo the NICs' settings",
    Boot.STALE: "the boot unit has other settings than the intent or has been edited, and a reboot would apply it",
}
_NO_BOOT_UNIT = "only the whole output of the collect script shows the boot unit"
_NO_STARTUP = "a backup does not show the startup configuration"
_SAVE = "Save the switch's configuration, or push, which saves it."
_INSTALL = "Push, or run the bundle's install.sh. Waive this rule where something else sets the NICs at boot."


@lru_cache(maxsize=4096)
def _holding(wanted: Settings, running: Settings, cell: int | None) -> Settings:
    """What has drifted is said once, as drift."""
    verdict = judge(wanted, running, cell)
    return wanted.without((*verdict.differing, *verdict.unknown))


def _finding(message: str, origins: Sequence[Origin], fix: str, ports: Sequence[Port], subject: str) -> Finding:
    rule, names = LOST_AT_REBOOT, tuple(map(str, ports))
    related, devices = also_wanted(origins), device_names(ports)
    return Finding(
        rule.name, rule.severity, message, origins[0], fix, rule.why, related, devices, names, subject=subject
    )


class Reboot:
    """By device, `gaps` says why it cannot be told, and `unread` why a device that could have told did not."""

    def __init__(self, fabric: Fabric, snapshots: Mapping[str, Snapshot], drift: Drift, today: date) -> None:
        self._fabric = fabric
        self._unsaved: dict[str, DeviceDrift] = {}
        self._startup: dict[Port, Settings] = {}
        self._boots: list[tuple[Boot, list[Port]]] = []
        self.gaps: dict[str, list[str]] = defaultdict(list)
        self.unread: dict[str, str] = {}
        waivers = Waivers(fabric, today)
        for name, snapshot in snapshots.items():
            indices = [port.index for port in fabric.devices[name].ports.values()]
            ports = [fabric.ports[index] for index in waivers.remaining(LOST_AT_REBOOT.name, indices, of_link=False)]
            if not ports:
                continue
            if snapshot.startup_unread:
                self.unread[name] = snapshot.startup_unread
            elif snapshot.startup is not None:
                self._compare(fabric.devices[name], ports, snapshot.running, snapshot.startup)
            elif snapshot.boot is Boot.UNKNOWN:
                self.gaps[name].append(_NO_BOOT_UNIT if fabric.devices[name].is_host else _NO_STARTUP)
            elif snapshot.boot is Boot.STALE and drift[name].changes:
                continue  # the intent has moved on, and the push that ends the drift installs the new unit
            elif snapshot.boot in _BOOT_FAULTS:
                self._boots.append((snapshot.boot, ports))

    def _compare(
        self, device: Device, ports: Sequence[Port], running: Mapping[str, Settings], startup: Mapping[str, Settings]
    ) -> None:
        shown = [port for port in ports if port.name in running]
        wanted = {
            port.name: _holding(self._fabric.settings[port.index], running[port.name], cell_of(device))
            for port in shown
        }
        self._startup |= {port: startup[port.name] for port in shown if port.name in startup}
        self._unsaved[device.name] = found = device_drift(device, wanted, as_reading(device, startup))
        for reason in dict.fromkeys(unread.reason for unread in found.unknown):
            self.gaps[device.name].append(f"in its startup configuration, {reason}")

    def entries(self) -> Iterator[Entry]:
        fabric = self._fabric
        for block in blocks(fabric, self._unsaved):
            cases = {(fabric.settings[port.index], self._startup[port], cell_of(port.device)) for port in block.ports}
            origins = block.origins(fabric, {key for case in cases for key in judge(*case).differing})
            message = block.said("{setting} is {desired} now, and would be {observed} after a reboot")
            subject = f"unsaved {', '.join(block.topics)}"
            yield Entry(_finding(message, origins, _SAVE, block.ports, subject), Kind.REBOOT, block.topics)
        for boot, groups in folded(self._boots):
            ports = [port for group in groups for port in group]
            message = f"{summary(device_names(ports))}: {_BOOT_FAULTS[boot]}"
            finding = _finding(message, [ports[0].device.origin], _INSTALL, ports, "boot unit")
            yield Entry(finding, Kind.REBOOT, ("boot unit",))
