"""`ip address`, `ip rule` and `sysctl`."""

from __future__ import annotations

from ipaddress import IPv4Interface

from dlnet_cfg.lab.linux.addressing import Addressing
from dlnet_cfg.lab.linux.calls import Call, ToolError, lines
from dlnet_cfg.lab.linux.netdev import Netdevs
from dlnet_cfg.lab.linux.tools import ip as link
from dlnet_cfg.lab.linux.tools.options import parse_options

_MAIN_RULE = 32766


def ip(netdevs: Netdevs, addressing: Addressing, call: Call) -> str:
    words = [arg for arg in call.args if not arg.startswith("-")]
    try:
        if words and "address".startswith(words[0]):
            return _address(netdevs, addressing, words[1:])
        if words[:1] == ["rule"]:
            return _rule(addressing, words[1:])
    except OSError as error:
        raise ToolError(f"RTNETLINK answers: {error.strerror}", 2) from None
    return link.ip(netdevs, call)


def _address(netdevs: Netdevs, addressing: Addressing, words: list[str]) -> str:
    """It always prints as with -o."""
    match words:
        case [] | ["show"]:
            return lines(
                [
                    f"{netdev.index}: {name}    inet {address} scope global {name}\\       valid_lft forever"
                    for name, netdev in netdevs.by_name.items()
                    for address in addressing.addresses[name].value
                ]
            )
        case [*_, "dev", name] if name not in netdevs.by_name:
            raise ToolError(f'Cannot find device "{name}"')
        case ["flush", "dev", name]:
            addressing.addresses[name].set(())
        case ["add" | "del" as verb, text, "dev", name]:
            addressing.change(netdevs.by_name[name], _prefix(text), present=verb == "add")
        case _:
            raise ToolError("lab: of ip address, only show, add, del and flush are emulated")
    return ""


def _prefix(text: str) -> IPv4Interface:
    try:
        return IPv4Interface(text)
    except ValueError:
        raise ToolError(f'Error: any valid prefix is expected rather than "{text}".') from None


def _rule(addressing: Addressing, words: list[str]) -> str:
    rules = addressing.rules
    match words:
        case [] | ["show"]:
            added = [f"{_MAIN_RULE - n}:\t{rule}" for n, rule in enumerate(rules.value, 1)][::-1]
            last = [f"{_MAIN_RULE}:\tfrom all lookup main", f"{_MAIN_RULE + 1}:\tfrom all lookup default"]
            return lines(["0:\tfrom all lookup local", *added, *last])
        case ["add", "from", source, "table" | "lookup", table]:
            rules.set((*rules.value, f"from {str(_prefix(source)).removesuffix('/32')} lookup {table}"))
            return ""
    raise ToolError("lab: of ip rule, only show and `add from ADDRESS table N` are emulated")


def sysctl(addressing: Addressing, call: Call) -> str:
    options, operands = parse_options(call, "anqw")
    swap = str.maketrans("./", "/.")  # a dot in a device's name is written as a slash
    rows = []
    for operand in [path.translate(swap) for path in addressing.sysctls] if "-a" in options else operands:
        name, assigns, value = operand.partition("=")
        path = name if name.startswith("net/") else name.translate(swap)
        if path not in addressing.sysctls:
            raise ToolError(f"sysctl: cannot stat /proc/sys/{path}: No such file or directory")
        try:
            if assigns:
                addressing.write(path, value)
        except OSError as error:
            raise ToolError(f'sysctl: setting key "{name}": {error.strerror}') from None
        rows.append(f"{'' if '-n' in options else f'{path.translate(swap)} = '}{addressing.read(path)}")
    return "" if "-q" in options else lines(rows)
