"""A host's bundle: its files, and putting them on the host and taking them off."""

import base64
import binascii
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.fabric.topology import Attachment, Device
from dlnet_cfg.platforms import templates
from dlnet_cfg.platforms.base import Boot
from dlnet_cfg.platforms.linux import capture, dcb, environment, pause, tuning
from dlnet_cfg.platforms.linux.boot import does_the_same, sealed
from dlnet_cfg.platforms.linux.capture import Outputs
from dlnet_cfg.platforms.linux.qos import Request
from dlnet_cfg.platforms.linux.shell import remove_file, system_path, write_file

UNIT = "DLNET-roce.service"
SCRIPT_PATH = "/usr/local/sbin/DLNET-roce"
UNIT_PATH = f"/etc/systemd/system/{UNIT}"
_ENABLED_PATH = f"/etc/systemd/system/multi-user.target.wants/{UNIT}"

_NAMES = {
    "unit": UNIT,
    "script_path": SCRIPT_PATH,
    "unit_path": UNIT_PATH,
    "enabled_path": _ENABLED_PATH,
    "nccl_conf": environment.NCCL_CONF,
    "env_file": environment.ENV_FILE,
    "header": capture.HEADER,
    "footer": capture.FOOTER,
    **tuning.FIGURES,
}


class Port(NamedTuple):
    name: str
    attachment: Attachment
    settings: Settings


class File(NamedTuple):
    text: str
    mode: str


@dataclass(frozen=True, slots=True)
class Installed:
    """None is absent."""

    script: File | None = None
    unit: File | None = None
    enabled: bool = False


def ports_of(device: Device, settings: Mapping[str, Settings]) -> tuple[Port, ...]:
    """All that a bundle depends on: hosts that agree on this share one."""
    ports = (port for port in device.ports.values() if port.name in settings)
    return tuple(
        Port(port.name, Attachment(bundle=port.attachment.bundle, vlan=port.attachment.vlan), settings[port.name])
        for port in sorted(ports, key=lambda port: port.name)
    )


def render(
    family: str,
    ports: tuple[Port, ...],
    own_variables: Callable[[Settings], dict[str, str]],
    *,
    uses_dcb: bool = True,
    figures: Mapping[str, object] | None = None,
) -> dict[str, str]:
    """`own_variables` gives the shell variables that the family's part of the apply script reads.

    That part may also use `figures`. Without `uses_dcb` it sets pause and QoS by itself, and not through the kernel.
    """
    distinct = list(dict.fromkeys(port.settings for port in ports))
    variables = environment.requested(distinct)
    names = [port.name for port in ports]
    tuned = any(key in settings for settings in distinct for key in keys.HOST)
    profiles = [
        _variables(settings, uses_dcb) | own_variables(settings) | (tuning.variables(settings) if tuned else {})
        for settings in distinct
    ]
    script = templates.render(
        "linux/apply.sh.j2",
        family=family,
        profiles=profiles,
        tuned=tuned,
        uses_dcb=uses_dcb,
        ports=[(port.name, port.attachment, distinct.index(port.settings) + 1) for port in ports],
        variables=[(name, value, environment.word(value)) for name, value in variables.items()],
        traffic_classes=environment.TRAFFIC_CLASSES,
        **(figures or {}),
        **_NAMES,
    )
    unit = templates.render("linux/unit.j2", devices=[name.replace("-", r"\x2d") for name in names], **_NAMES)
    return {
        "apply.sh": sealed(script, unit),
        UNIT: unit,
        "job.env": environment.env_text(variables),
        "install.sh": templates.render("linux/install.sh.j2", **_NAMES),
        "collect.sh": collect_script(family, names, tuned=tuned),
    }


def collect_script(family: str, ports: list[str], *, tuned: bool) -> str:
    return templates.render("linux/collect.sh.j2", family=family, ports=ports, tuned=tuned, **_NAMES)


def _variables(settings: Settings, uses_dcb: bool) -> dict[str, str]:
    return {
        "mtu": str(settings.values.get(keys.MTU, "")),
        "mtu_is_floor": "yes" if settings.get(keys.MTU_IS_FLOOR) else "",
        **(_dcb_variables(settings) if uses_dcb else {}),
        "rdma_cm_tos": str(settings.values.get(keys.RDMA_CM_TOS, "")),
    }


def _dcb_variables(settings: Settings) -> dict[str, str]:
    request = Request.of(settings)
    link_pause = settings.get(keys.LINK_PAUSE)
    return {
        "pause": pause.arguments(link_pause) if link_pause else "",
        "dcbx": "host" if request.host_dcbx else "",
        "trust": request.trust or "",
        "dscp_prio": dcb.pairs(request.dscp.items()),
        "prio_tc": dcb.pairs(request.prio_tc.items()),
        "tc_tsa": dcb.pairs((tc, scheduler.algorithm) for tc, scheduler in request.classes.items()),
        "tc_bw": dcb.pairs((tc, scheduler.share) for tc, scheduler in request.classes.items() if scheduler.share),
        "prio_pfc": dcb.pairs((priority, "on" if on else "off") for priority, on in request.pfc.items()),
    }


def read(outputs: Outputs) -> Installed | None:
    """None where the outputs do not tell."""
    try:
        script, unit = (_decoded(outputs, path) for path in (SCRIPT_PATH, UNIT_PATH))
    except binascii.Error:
        return None
    return Installed(script, unit, _ENABLED_PATH in outputs.files) if outputs.complete else None


def _decoded(outputs: Outputs, path: str) -> File | None:
    output = outputs.ran(rf"base64 \.{path}$")
    if output is None:
        return None
    try:
        return File(base64.b64decode(output.text).decode(errors="replace"), outputs.mode(path))
    except ValueError:
        fix = "Save the output of collect.sh again, straight to a file."
        raise InputError.of("invalid-config", "this output has been damaged", output.start, fix) from None


def boot(installed: Installed | None, files: Mapping[str, str]) -> Boot:
    """Whether a reboot would apply this bundle."""
    if installed is None:
        return Boot.UNKNOWN
    script, unit = installed.script, installed.unit
    if script is None or unit is None:
        return Boot.MISSING
    if not installed.enabled or not int(script.mode, 8) & 0o111:
        return Boot.DISABLED
    is_current = does_the_same((script.text, unit.text), (files["apply.sh"], files[UNIT]))
    return Boot.READY if is_current else Boot.STALE


def save(old: Installed, files: Mapping[str, str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The commands that install these files, and those that put back what was there. Both may be repeated."""
    new = Installed(File(files["apply.sh"], "755"), File(files[UNIT], "644"), enabled=True)
    if new == old:
        return (), ()
    # Starting it proves that it runs. The old one is not started, since the host may have drifted from it.
    start = f"systemctl start {UNIT} || {{ sh {system_path(SCRIPT_PATH)} --check; false; }}"
    return (*_replace(old, new), start), tuple(_replace(new, old))


def _replace(old: Installed, new: Installed) -> list[str]:
    script = [] if new.script == old.script else _put(SCRIPT_PATH, new.script)
    if (new.unit, new.enabled) == (old.unit, old.enabled):
        return script
    # Disabling removes the links to the devices of the unit that is there, which the other may not have.
    disable = f"[ ! -e {system_path(UNIT_PATH)} ] || systemctl --quiet disable {UNIT}"
    enable = [f"systemctl --quiet enable {UNIT}"] if new.enabled and new.unit is not None else []
    return [*script, disable, *_put(UNIT_PATH, new.unit), "systemctl daemon-reload", *enable]


def _put(path: str, file: File | None) -> list[str]:
    return remove_file(path) if file is None else write_file(path, file.text, file.mode)
