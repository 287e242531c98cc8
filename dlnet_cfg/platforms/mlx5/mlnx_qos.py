"""NVIDIA's `mlnx_qos`: its output and its commands."""

import re
from collections.abc import Iterable, Mapping, Sequence

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.values import Trust
from dlnet_cfg.platforms.linux.capture import Output
from dlnet_cfg.platforms.linux.qos import DEFAULT_DSCP, ETS, Qos, Scheduler, dscp_edits

OUTPUT = re.compile(r"^[ \t]*(?:DCBX mode: \w+ controlled|Priority trust state: |tc: [0-7] ratelimit: )", re.M)
LLDPAD_WARNING = "lldpad service is running"

_CLASS = r"^[ \t]*tc: ([0-7]) ratelimit: .*, tsa: (?:(strict|vendor)|ets, bw: ([0-9]+)%)((?:\s+priority: +[0-7]\b)*)"


def read(output: Output) -> Qos:
    """A table that is cut short or garbled is left unread."""
    if output.text.count("PFC configuration:") > 1:
        return Qos()  # several ports, with nothing to tell them apart
    qos = _classification(output).overlaid(_ets(output))
    for match, origin in output.find(r"DCBX mode: (OS|Firmware) controlled"):
        qos = qos.overlaid(Qos(host_dcbx=match[1] == "OS", origins={"host_dcbx": origin}))
    for match, origin in output.find(r"^[ \t]*enabled((?:[ \t]+[01]){8})[ \t]*$"):
        qos = qos.overlaid(Qos(pfc=tuple(flag == "1" for flag in match[1].split()), origins={"pfc": origin}))
    for match, _ in output.find(r"Cable len: ([0-9]+)"):
        qos = qos.overlaid(Qos(cable_length=int(match[1])))
    return qos


def _classification(output: Output) -> Qos:
    trust, origins, table = None, {}, {}
    for match, origin in output.find(r"Priority trust state: (dscp|pcp)\b"):
        trust, origins["trust"] = Trust(match[1]), origin
    for match, origin in output.find(r"^[ \t]*prio:([0-7]) dscp:([0-9,]+)"):
        for dscp in map(int, re.findall("[0-9]+", match[2])):
            table[dscp], origins[f"dscp.{dscp}"] = int(match[1]), origin
    ended = re.search(r"Receive buffer size|Cable len:|PFC configuration:", output.text)
    whole = trust is Trust.PCP or (trust and table and (ended or len(table) == len(keys.DSCPS)))
    whole = whole and all(dscp in keys.DSCPS for dscp in table)
    return Qos(trust=trust, dscp=dict(sorted(table.items())) if whole else None, origins=origins)


def _ets(output: Output) -> Qos:
    classes, prio_tc, origins = {}, {}, {}
    for match, origin in output.find(_CLASS):
        tc = int(match[1])
        classes[tc], origins[f"classes.{tc}"] = Scheduler(match[2] or ETS, int(match[3] or 0)), origin
        for priority in map(int, re.findall("[0-7]", match[4])):
            prio_tc[priority], origins[f"prio_tc.{priority}"] = tc, origin
    whole = len(prio_tc) == len(keys.PRIORITIES)
    return Qos(prio_tc=tuple(prio_tc[n] for n in keys.PRIORITIES) if whole else None, classes=classes, origins=origins)


def _commas(items: Iterable[object]) -> str:
    return ",".join(map(str, items))


def set_dcbx(port: str, host: bool) -> str:
    return f"mlnx_qos -i {port} --dcbx {'os' if host else 'fw'}"


def set_dscp(port: str, old: Mapping[int, int], new: Mapping[int, int]) -> list[str]:
    """Trust comes first and in a call of its own, since changing it loads the default map."""
    if not new:
        return [f"mlnx_qos -i {port} --trust pcp"]
    loads_default = not old and len(new) == len(keys.DSCPS)
    written, gone = dscp_edits(DEFAULT_DSCP if loads_default else old, new)
    edits = [f"set,{dscp},{priority}" for dscp, priority in written.items()] + [f"del,{dscp},0" for dscp in gone]
    trust = [f"mlnx_qos -i {port} --trust dscp"] if loads_default else []
    return trust + ([f"mlnx_qos -i {port}" + "".join(f" --dscp2prio {edit}" for edit in edits)] if edits else [])


def set_ets(port: str, prio_tc: Sequence[int], classes: Mapping[int, Scheduler]) -> str:
    algorithms, shares = zip(*classes.values(), strict=True)
    return f"mlnx_qos -i {port} --prio_tc {_commas(prio_tc)} --tsa {_commas(algorithms)} --tcbw {_commas(shares)}"


def set_pfc(port: str, pfc: Sequence[bool]) -> str:
    return f"mlnx_qos -i {port} --pfc {_commas(map(int, pfc))}"
