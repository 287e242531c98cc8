"""A host's outputs, read into its own terms."""

import re
from dataclasses import replace

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms.base import Capture, Reading
from dlnet_cfg.platforms.linux import dcb, pause, rdma
from dlnet_cfg.platforms.linux.capture import Outputs, is_collected
from dlnet_cfg.platforms.linux.parse import hostname, read_host, require_output
from dlnet_cfg.platforms.linux.qos import ETS, Qos, Scheduler
from dlnet_cfg.platforms.linux.state import LinuxNic, parts
from dlnet_cfg.platforms.mlx5 import mlnx_qos
from dlnet_cfg.platforms.mlx5.neutral import reading_of
from dlnet_cfg.platforms.mlx5.state import NO_TCLASS, Host, Nic

DRIVER = "mlx5_core"

_SYSFS_OUTPUT = re.compile(
    rf"^(?:\.?/sys/\S+/(?:ecn/roce_[rn]p|cc_params)/\S+:|Global tclass=|driver: {DRIVER}\b)", re.M
)
_SETTING_PATH = re.compile(r".*/(?:ecn/roce_[rn]p/.*|cc_params/\w+|traffic_class)")
_NUMBER = re.compile(r"(?:Global tclass=)?(-?[0-9]{1,10})\s*")


def recognises(text: str) -> bool:
    if is_collected(text):
        return "\n# family mlx5" in text
    return any(pattern.search(text) for pattern in (mlnx_qos.OUTPUT, dcb.OUTPUT, pause.OUTPUT, _SYSFS_OUTPUT))


def parse(capture: Capture, device: Device | None) -> Reading[Host]:
    outputs = Outputs(capture, list(device.ports) if device else [])
    common = read_host(outputs, device, DRIVER)
    origins = dict(common.origins)
    nics = {port: _nic(outputs, nic) for port, nic in common.nics.items()}
    numbers = dict(sorted({**common.numbers, **_numbers(outputs, nics, origins)}.items()))
    lldpad = _lldpad(outputs, common.lldpad, origins)
    host = Host(**parts(common, nics=nics, numbers=numbers, lldpad=lldpad, origins=origins), guess_queues=not device)
    reading = reading_of(host, hostname(outputs), Origin(min(capture, default="")))
    require_output(reading, capture, recognises, "mlnx_qos -i PORT -a")
    return reading


def _nic(outputs: Outputs, common: LinuxNic) -> Nic:
    qos, has_mlnx_qos = Qos(), False
    for output in outputs.of(common.port):
        if mlnx_qos.OUTPUT.search(output.text):
            qos, has_mlnx_qos = qos.overlaid(mlnx_qos.read(output)), True
        qos = qos.overlaid(dcb.read(output))
    return Nic(
        **parts(
            common, qos=_mended(qos), reasons={**common.reasons, **_reasons(outputs, common.port, common.identity)}
        ),
        has_mlnx_qos=has_mlnx_qos,
        has_ecn_folder=any(path.startswith(f"/sys/class/net/{common.port}/ecn/") for path in outputs.files),
    )


def _mended(qos: Qos) -> Qos:
    """Beside an ETS class of 100%, the driver shows those of 0% as if they split another 100."""
    shares = [scheduler.share for scheduler in qos.classes.values()]
    if sum(shares) != 200 or shares.count(100) != 1:
        return qos
    return replace(
        qos, classes={tc: Scheduler(ETS) if 0 < held.share < 100 else held for tc, held in qos.classes.items()}
    )


def _reasons(outputs: Outputs, port: str, identity: rdma.Identity) -> dict[str, str]:
    reasons = {
        "dcqcn": outputs.why_not(port, "the ecn or cc_params files"),
        "tclass": outputs.why_not(port, "the traffic_class file"),
    }
    for table in ("dcbx", "app", "ets", "pfc"):
        reasons[table] = outputs.why_not(port, f"`mlnx_qos -a` or `dcb {table} show`", rf"mlnx_qos|dcb (-N )?{table}")
    if outputs.complete and outputs.of(port) and identity.rdma is None:
        return reasons | dict.fromkeys(("dcqcn", "tclass"), f"{port} has no RDMA device")
    if outputs.complete and outputs.of(port):
        reasons["dcqcn"] = "neither sysfs nor debugfs shows it; debugfs must be mounted, and kernel lockdown blocks it"
    return reasons


def _numbers(outputs: Outputs, nics: dict[str, Nic], origins: dict[str, Origin]) -> dict[str, int]:
    files = {path: lines for path, lines in outputs.files.items() if _SETTING_PATH.fullmatch(path)}
    for port, nic in nics.items():
        # A bare number, or no text at all, is known by its command or its file's name.
        for output in outputs.of(port):
            if re.match(r"(?!grep).*(traffic_class|tclass)", output.label) or output.text.startswith("Global tclass="):
                files.setdefault(nic.tclass_path, output.lines())
        if outputs.complete and nic.identity.rdma:
            files.setdefault(nic.tclass_path, [])
    numbers = {}
    for path, lines in files.items():
        if lines and (number := _NUMBER.fullmatch(lines[0].text)):
            numbers[path], origins[path] = int(number[1]), lines[0].origin
        elif path.endswith("traffic_class") and all("tclass=" in line.text for line in lines):
            numbers[path] = NO_TCLASS  # nothing, or only rules for some addresses
    return numbers


def _lldpad(outputs: Outputs, running: bool | None, origins: dict[str, Origin]) -> bool | None:
    for output in outputs.all:
        for _, origin in output.find(mlnx_qos.LLDPAD_WARNING):
            origins["lldpad"] = origin
            return True
    if running is not None:
        return running
    return False if any(mlnx_qos.OUTPUT.search(output.text) for output in outputs.all) else None
