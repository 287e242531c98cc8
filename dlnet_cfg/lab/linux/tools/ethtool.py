"""`ethtool`, alone and with `-i`, `-a`, `-A`, `-c`, `-C`, `-S`, `-m` and `--show-fec`."""

from __future__ import annotations

from dlnet_cfg.lab.linux.calls import Call, ToolError, lines
from dlnet_cfg.lab.linux.netdev import Netdev, Netdevs
from dlnet_cfg.lab.linux.nic import Nic
from dlnet_cfg.lab.linux.tools import coalesce, physical

KERNEL = "6.8.0-51-generic"
_BAD_USAGE = "ethtool: bad command line argument(s)\nFor more information run ethtool -h"
_LONG = {"--driver": "-i", "--show-pause": "-a", "--pause": "-A", "--statistics": "-S", "--module-info": "-m"}
_LONG |= {"--show-coalesce": "-c", "--coalesce": "-C"}


def ethtool(netdevs: Netdevs, call: Call) -> str:
    statistics = call.args[:1] in (["-I"], ["--include-statistics"])
    args = call.args[statistics:]
    if len(args) == 1 and not args[0].startswith("-"):
        args = ["", *args]
    if len(args) < 2:
        raise ToolError(_BAD_USAGE)
    option, name, *rest = args
    option = _LONG.get(option, option)
    if option not in ("", "--show-fec", *_LONG.values()) or (rest and option not in ("-A", "-C")):
        raise ToolError(_BAD_USAGE)
    netdev = netdevs.by_name.get(name)
    if option == "-i":
        if netdev is None or not netdev.driver:
            cause = "No such device" if netdev is None else "Operation not supported"
            raise ToolError(f"Cannot get driver information: {cause}", 71)
        return _driver(netdev)
    wanted = _pause_parameters(rest) if option == "-A" else {}
    if netdev is None:
        raise ToolError("netlink error: no device matches name (offset 24)\nnetlink error: No such device")
    if not isinstance(netdev, Nic):
        raise (
            ToolError("no stats available", 94)
            if option == "-S"
            else ToolError("netlink error: Operation not supported")
        )
    if option in ("", "-m"):
        return physical.module(netdev) if option else physical.settings(netdev)
    if option in ("-c", "-C"):
        return coalesce.show(netdev) if option == "-c" else coalesce.change(netdev, rest)
    if option == "--show-fec":
        return physical.fec(netdev, statistics)
    if option == "-S":
        return lines(["NIC statistics:", *(f"     {key}: {value}" for key, value in netdev.statistics().items())])
    if option == "-a":
        rx, tx, autoneg = ("on" if flag else "off" for flag in netdev.pause())
        return f"Pause parameters for {name}:\nAutonegotiate:\t{autoneg}\nRX:\t\t{rx}\nTX:\t\t{tx}\n\n"
    try:
        netdev.set_pause(netdev.pause()._replace(**wanted))
    except OSError as error:
        raise ToolError(f"netlink error: {error.strerror}", 76) from None
    return ""


def _pause_parameters(args: list[str]) -> dict[str, bool]:
    wanted = {}
    words = iter(args)
    for key in words:
        if key not in ("autoneg", "rx", "tx"):
            raise ToolError(f"ethtool (-A): unknown parameter '{key}'")
        value = next(words, None)
        if value is None:
            raise ToolError(f"ethtool (-A): no value for parameter '{key}'")
        if value not in ("on", "off"):
            raise ToolError(f"ethtool (-A): invalid value '{value}' for parameter '{key}'")
        wanted[key] = value == "on"
    return wanted


def _driver(netdev: Netdev) -> str:
    hardware = "yes" if netdev.pci else "no"
    version, firmware = netdev.versions()
    fields = {
        "driver": netdev.driver,
        "version": version or KERNEL,
        "firmware-version": firmware,
        "expansion-rom-version": "",
        "bus-info": netdev.pci,
        "supports-statistics": hardware,
        "supports-test": hardware,
        "supports-eeprom-access": "no",
        "supports-register-dump": "no",
        "supports-priv-flags": hardware,
    }
    return lines([f"{key}: {value}" for key, value in fields.items()])
