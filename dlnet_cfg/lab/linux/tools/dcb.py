"""`dcb app`, `pfc`, `ets`, `buffer` and `dcbx`, as iproute2 6.1 has them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from dlnet_cfg.lab.linux.calls import Call, Result, ToolError
from dlnet_cfg.lab.linux.netdev import Netdevs
from dlnet_cfg.lab.linux.nic import DSCP_SELECTOR, App, Ets, Nic, Pfc
from dlnet_cfg.lab.linux.tools import dcb_output, dcb_words
from dlnet_cfg.lab.linux.tools.dcb_output import Field, Rows, array, chosen, printed, scalar
from dlnet_cfg.lab.linux.tools.dcb_words import mapped, number, on_off, sections, single, what_is

_OPTIONS = {"--json": "j", "--Numeric": "N", "--pretty": "p"}
_SELECTORS = ("ethtype-prio", "default-prio", DSCP_SELECTOR, "stream-port-prio", "dgram-port-prio", "port-prio")
_DCBX_FLAGS = ("host", "lld-managed", "cee", "ieee", "static")
_TSAS = ("strict", "cbs", "ets", "vendor")
_DSCP_NAMES = {
    0: "default",
    46: "EF",
    **{8 * group: f"CS{group}" for group in range(1, 8)},
    **{8 * group + 2 * drop: f"AF{group}{drop}" for group in range(1, 5) for drop in range(1, 4)},
}


def dcb(netdevs: Netdevs, call: Call) -> str | Result:
    args, options = list(call.args), ""
    while args and args[0].startswith("-"):
        given = args.pop(0)
        letters = _OPTIONS.get(given, given[1:])
        if not set(letters) <= set(_OPTIONS.values()):
            raise ToolError(f"dcb: invalid option -- '{given.lstrip('-')}'\nUnknown option.")
        options += letters
    if len(args) < 2:
        raise ToolError("Usage: dcb [ OPTIONS ] OBJECT { COMMAND | help }")
    kind, command, *rest = args
    if kind not in _OBJECTS:
        raise ToolError(f'Object "{kind}" is unknown')
    show, changes = _OBJECTS[kind]
    if command != "show" and command not in changes:
        raise what_is(command)
    nic = _device(netdevs, rest)
    try:
        if command == "show":
            keys = _SELECTORS if kind == "app" else None
            return printed(chosen(show(nic, "N" in options), rest[2:], keys), options)
        return changes[command](nic, rest[2:]) or ""
    except OSError as error:
        raise ToolError(f"Attribute {'read' if command == 'show' else 'write'}: {error.strerror}") from None


def _device(netdevs: Netdevs, args: list[str]) -> Nic:
    if len(args) < 2 or args[0] != "dev":
        raise ToolError(f"Expected `dev DEV', not `{' '.join(args[:1])}'")
    netdev = netdevs.by_name.get(args[1])
    if not isinstance(netdev, Nic):
        raise ToolError(f"Attribute read: {'Operation not supported' if netdev else 'No such device'}")
    return netdev


def _show_app(nic: Nic, numeric: bool) -> Rows:
    rows = []
    for selector in _SELECTORS:
        if pairs := sorted((app.protocol, app.priority) for app in nic.apps() if app.selector == selector):
            names = _DSCP_NAMES if selector == DSCP_SELECTOR and not numeric else {}
            rows.append([Field(selector, pairs, " ".join(f"{names.get(key, key)}:{prio}" for key, prio in pairs))])
    return rows


def _apps(args: list[str]) -> list[App]:
    apps = []
    dscps = {name: str(dscp) for dscp, name in _DSCP_NAMES.items()}
    for selector, words in sections(args, _SELECTORS):
        for word in words:
            key, _, priority = (f"0:{word}" if selector == "default-prio" else word).partition(":")
            try:
                protocol = number(dscps.get(key, key), 63) if selector == DSCP_SELECTOR else number(key, 0xFFFF)
                apps.append(App(selector, protocol, number(priority, 7)))
            except ValueError:
                raise ToolError(f"Invalid mapping {word}") from None
    return apps


def _flush_apps(nic: Nic, selectors: list[str]) -> None:
    for selector in set(selectors) - set(_SELECTORS):
        raise what_is(selector)
    if doomed := [app for app in nic.apps() if not selectors or app.selector in selectors]:
        nic.delete_apps(doomed)


def _replace_apps(nic: Nic, args: list[str]) -> Result:
    """It adds, then deletes what it has displaced. It complains if either fails, and exits 0 all the same."""
    wanted, old = _apps(args), list(nic.apps())
    keys = {app[:2] for app in wanted}
    steps = (
        (nic.add_apps, [app for app in wanted if app not in old], "add new"),
        (nic.delete_apps, [app for app in old if app[:2] in keys and app not in wanted], "remove replaced"),
    )
    for step, apps, what in steps:
        try:
            if apps:
                step(apps)
        except OSError as error:
            return Result(0, "", f"Attribute write: {error.strerror}\nCould not {what} APP entries\n")
    return Result()


def _show_pfc(nic: Nic, _numeric: bool) -> Rows:
    pfc = nic.pfc()
    return [
        [
            scalar("pfc-cap", nic.pfc_cap),
            scalar("macsec-bypass", False),
            scalar("delay", pfc.delay),
        ],
        [array("prio-pfc", [priority in pfc.enabled for priority in range(8)])],
    ]


def _set_pfc(nic: Nic, args: list[str]) -> None:
    flags, delay = tuple(priority in nic.pfc().enabled for priority in range(8)), nic.pfc().delay
    for key, words in sections(args, ("prio-pfc", "delay")):
        if key == "delay":
            delay = single(key, words, lambda text: number(text, 0xFFFF))
        else:
            flags = mapped(flags, key, words, on_off)
    nic.set_pfc(Pfc(frozenset(priority for priority, on in enumerate(flags) if on), delay))


def _show_ets(nic: Nic, _numeric: bool) -> Rows:
    ets, zeros = nic.ets(), [0] * 8
    arrays: dict[str, Sequence[object]] = {
        "tc-bw": ets.shares,
        "pg-bw": zeros,
        "tc-tsa": ets.tsa,
        "prio-tc": ets.prio_tc,
        "reco-tc-bw": zeros,
        "reco-tc-tsa": ["strict"] * 8,
        "reco-prio-tc": zeros,
    }
    head = [
        scalar("willing", ets.willing),
        scalar("ets-cap", nic.ets_cap),
        scalar("cbs", False),
    ]
    return [head, *([array(key, values)] for key, values in arrays.items())]


def _set_ets(nic: Nic, args: list[str]) -> None:
    """What is not named is sent back as it was read, and is checked with the rest."""
    ets: Ets = nic.ets()
    for key, words in sections(args, ("willing", "tc-tsa", "tc-bw", "prio-tc")):
        if key == "willing":
            ets = replace(ets, willing=single(key, words, on_off))
        elif key == "tc-tsa":
            ets = replace(ets, tsa=mapped(ets.tsa, key, words, lambda text: _TSAS[_TSAS.index(text)]))
        elif key == "tc-bw":
            ets = replace(ets, shares=mapped(ets.shares, key, words, lambda text: number(text, 100)))
        else:
            ets = replace(ets, prio_tc=mapped(ets.prio_tc, key, words, lambda text: number(text, 7)))
    total, expected = sum(ets.shares), 100 if "ets" in ets.tsa else 0
    if total not in (100, expected):
        raise ToolError(f"Bandwidth percentages in tc-bw sum to {total}%, expected {expected}%")
    nic.set_ets(ets)


def _show_buffer(nic: Nic, _numeric: bool) -> Rows:
    buffers = nic.buffers()
    return [
        [array("prio-buffer", buffers.prio_buffer)],
        [array("buffer-size", buffers.sizes, dcb_output.size)],
        [Field("total-size", buffers.total, dcb_output.size(buffers.total))],
    ]


def _set_buffer(nic: Nic, args: list[str]) -> None:
    buffers = nic.buffers()
    for key, words in sections(args, ("prio-buffer", "buffer-size")):
        if key == "buffer-size":
            buffers = replace(buffers, sizes=mapped(buffers.sizes, key, words, dcb_words.size))
        else:
            buffers = replace(buffers, prio_buffer=mapped(buffers.prio_buffer, key, words, lambda n: number(n, 7)))
    nic.set_buffers(buffers)


def _show_dcbx(nic: Nic, _numeric: bool) -> Rows:
    return [[Field(flag, True, "") for flag in _DCBX_FLAGS if flag in nic.dcbx()]]


def _set_dcbx(nic: Nic, flags: list[str]) -> None:
    for flag in set(flags) - set(_DCBX_FLAGS):
        raise what_is(flag)
    nic.set_dcbx(frozenset(flags))


_OBJECTS: dict[str, tuple[Callable[[Nic, bool], Rows], dict[str, Callable[[Nic, list[str]], Result | None]]]] = {
    "app": (
        _show_app,
        {
            "add": lambda nic, args: nic.add_apps(_apps(args)),
            "del": lambda nic, args: nic.delete_apps(_apps(args)),
            "replace": _replace_apps,
            "flush": _flush_apps,
        },
    ),
    "pfc": (_show_pfc, {"set": _set_pfc}),
    "ets": (_show_ets, {"set": _set_ets}),
    "buffer": (_show_buffer, {"set": _set_buffer}),
    "dcbx": (_show_dcbx, {"set": _set_dcbx}),
}
