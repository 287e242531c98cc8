"""What every host's outputs show, whichever NICs it has."""

import re
from collections.abc import Callable, Mapping

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Attachment, Device
from dlnet_cfg.platforms.base import Capture, Reading
from dlnet_cfg.platforms.linux import bundle, environment, links, pause, rdma, tuning
from dlnet_cfg.platforms.linux.capture import Outputs
from dlnet_cfg.platforms.linux.qos import Qos
from dlnet_cfg.platforms.linux.state import H, LinuxHost, LinuxNic


def read_host(outputs: Outputs, device: Device | None, driver: str) -> LinuxHost[LinuxNic]:
    """All but the NICs' QoS tables and congestion control, which each family reads with its own tools."""
    interfaces = links.read(outputs)
    origins: dict[str, Origin] = {}
    nics = {}
    for port in outputs.ports:
        attachment = device.ports[port].attachment if device else Attachment()
        nics[port] = _nic(outputs, port, attachment, driver, interfaces, origins)
    numbers = _default_tos(outputs, nics, origins)
    # Until the module is loaded there is nowhere to set a default, and it starts at 0.
    loaded = not outputs.complete or any(path.startswith((rdma.MODULE, rdma.CONFIGFS)) for path in outputs.files)
    if not loaded:
        numbers |= {nic.tos_path: 0 for nic in nics.values() if nic.identity.rdma}
    return LinuxHost(
        nics=nics,
        links=interfaces,
        numbers=dict(sorted(numbers.items())),
        environment=environment.read(outputs),
        installed=bundle.read(outputs),
        lldpad=_lldpad(outputs, origins),
        tuning=tuning.read(outputs, interfaces, expected=bool(device and device.tuned)),
        rdma_cm_loaded=loaded,
        rdma_cm_open=frozenset(path.rpartition("/")[2] for path in outputs.files if path.startswith(rdma.CONFIGFS)),
        origins=origins,
    )


def hostname(outputs: Outputs) -> str | None:
    output = outputs.ran(r"hostname(\.\w+)?$")
    words = output.text.split() if output and not output.status else []
    return words[0] if len(words) == 1 else None


def require_output(reading: Reading[H], capture: Capture, recognises: Callable[[str], bool], command: str) -> None:
    """Raises InputError for files that show nothing of a NIC. `command` is the family's most telling one."""
    if not any(map(recognises, capture.values())) and not any(held.values for held in reading.settings.values()):
        file = min(capture, default="the host's folder")
        message = (
            f"{file}{' and the files beside it hold' if len(capture) > 1 else ' holds'} no output of a NIC's tools"
        )
        fix = f"Save the output of the bundle's collect.sh, or of `{command}`."
        raise InputError.of("invalid-config", message, Origin(file), fix)


def _nic(
    outputs: Outputs,
    port: str,
    attachment: Attachment,
    driver: str,
    interfaces: links.Links,
    origins: dict[str, Origin],
) -> LinuxNic:
    link_pause = version = unusable = None
    if found := pause.read(outputs, port):
        link_pause, origins[f"pause.{port}"] = found
    identity = rdma.identify(outputs, port)
    if mode := rdma.default_version(outputs, port, identity.rdma):
        version, origins[f"mode.{port}"] = mode
    if identity.driver not in (None, driver):
        unusable = f"{port} is driven by {identity.driver}, not {driver}"
    elif port not in interfaces and outputs.complete and (listing := outputs.ran("ip ")) and not listing.status:
        unusable = f"the host has no interface {port}"
    return LinuxNic(
        port=port,
        identity=identity,
        qos=Qos(),
        pause=link_pause,
        attachment=attachment,
        reasons=_reasons(outputs, port, identity),
        unusable=unusable,
        roce_version=version,
    )


def _reasons(outputs: Outputs, port: str, identity: rdma.Identity) -> dict[str, str]:
    tos = outputs.why_not(port, "default_roce_tos")
    if outputs.complete and outputs.of(port):
        unmounted = f"{rdma.CONFIGFS} cannot be read; configfs must be mounted"
        tos = unmounted if identity.rdma else f"{port} has no RDMA device"
    return {
        "mtu": outputs.why_not(port, "`ip link show`", "ip "),
        "pause": outputs.why_not(port, "`ethtool -a`", "ethtool -a"),
        "tos": tos,
        "environment": outputs.why_not(port, f"{environment.NCCL_CONF} and {environment.ENV_FILE}"),
    }


def _default_tos(outputs: Outputs, nics: Mapping[str, LinuxNic], origins: dict[str, Origin]) -> dict[str, int]:
    files = {path: lines for path, lines in outputs.files.items() if path.endswith("/default_roce_tos")}
    for port, nic in nics.items():
        # A bare number is known by its command or its file's name.
        for output in outputs.of(port):
            if re.match(r"(?!grep).*roce_tos", output.label):
                files.setdefault(nic.tos_path, output.lines())
    numbers = {}
    for path, lines in files.items():
        if lines and re.fullmatch(r"[0-9]{1,10}\s*", lines[0].text):
            numbers[path], origins[path] = int(lines[0].text), lines[0].origin
    return numbers


def _lldpad(outputs: Outputs, origins: dict[str, Origin]) -> bool | None:
    if (search := outputs.ran("pgrep .*lldpad")) and search.status <= 1:
        origins["lldpad"] = search.start
        return bool(search.text.strip())
    return None
