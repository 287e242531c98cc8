import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.lldp import Neighbour
from dlnet_cfg.verify.cabling.check import check
from dlnet_cfg.verify.cabling.view import View
from dlnet_cfg.verify.outputs import Gathered
from tests.support import BASE, MIXED, cli, intent

FABRIC = load_fabric(BASE)
SWITCHES = ("leaf1", "leaf2", "spine1", "spine2")


def planned(fabric=FABRIC):
    return {str(port): str(port.peer) for port in fabric.ports}


def moved(cables, places):
    """Takes the plug out of each key of `places`, and puts it into its value."""
    return {places.get(near, near): places.get(far, far) for near, far in cables.items()}


def swapped(one, other, cables=None):
    return moved(cables or planned(), {one: other, other: one})


def without(*ends):
    return {near: far for near, far in planned().items() if near not in ends and far not in ends}


def plain(device, port):
    return device, port


def views(cables, readers=SWITCHES, spell=plain):
    found = {name: [] for name in readers}
    for near, far in cables.items():
        name, port = near.split(":")
        device, *labels = spell(*far.split(":"))
        found.get(name, []).append(Neighbour(port, device, tuple(labels)))
    return {name: View(neighbours) for name, neighbours in found.items()}


def judged(seen, fabric=FABRIC):
    return check(fabric, Gathered(seen, dict.fromkeys(seen)))


def gaps(result):
    return {each.reason: each.devices for each in result.not_checked if each.rule == "link-miswired"}


def address(device, port):
    return f"0200.0000.0{device[-1]}0{port[-1]}"


def by_mac(device, port):
    return device, address(device, port) if device.startswith("gpu") else port


@pytest.mark.parametrize(
    "spell",
    [
        plain,
        lambda device, port: (f"{device.upper()}.pod-a.example.net", port.replace("Ethernet", "Et")),
        lambda device, port: (device, "02:00:00:00:00:01", port),
        lambda device, port: (device, "517", port),
        lambda device, port: (device, port, "P2P_to_leaf9"),
    ],
)
def test_right_cables_are_silent_however_lldp_spells_them(spell):
    result = judged(views(planned(), spell=spell))
    assert (result.findings, gaps(result), result.covered) == ([], {}, "16 links")


def test_two_nics_on_each_others_rail_are_one_swap():
    (finding,) = judged(views(swapped("leaf1:Ethernet3/1", "leaf2:Ethernet3/1"))).findings
    assert finding.rule == "rail-miswired"
    assert finding.fix == (
        "Swap the cables in leaf1 Ethernet3/1 and leaf2 Ethernet3/1; or else their other ends, in gpu3 eth1 and "
        "gpu3 eth0."
    )
    assert set(finding.ports) == {"leaf1:Ethernet3/1", "leaf2:Ethernet3/1", "gpu3:eth0", "gpu3:eth1"}


def test_a_swap_is_made_at_the_switch_that_has_both_cables():
    (finding,) = judged(views(swapped("spine1:Ethernet1/1", "spine1:Ethernet3/1"))).findings
    assert finding.rule == "link-miswired"
    assert finding.fix.startswith("Swap the cables in spine1 Ethernet1/1 and spine1 Ethernet3/1")


def test_a_cable_in_a_spare_port_is_one_move_and_neither_missing_nor_extra():
    (finding,) = judged(views(moved(planned(), {"leaf1:Ethernet2/1": "leaf1:Ethernet9/1"}))).findings
    assert finding.fix == "Move the cable in leaf1 Ethernet9/1 to leaf1 Ethernet2/1."


PLUGS = [f"leaf{leaf}:Ethernet{port}/1" for leaf in (1, 2) for port in (1, 2, 33, 35)] + ["spine1:Ethernet2/1"]


@settings(max_examples=60)
@given(st.permutations([*PLUGS[:6], PLUGS[-1], "spine2:Ethernet9/1"]))
def test_doing_as_the_findings_say_gives_the_intents_cabling(order):
    cables = moved(planned(), dict(zip([*PLUGS[:6], PLUGS[-1]], order, strict=False)))
    steps = {}
    for finding in judged(views(cables, FABRIC.devices)).findings:
        text = re.sub(r"(\w+\d) (Ethernet\S+\d|eth\d)", r"\1:\2", finding.fix)
        for one, other in re.findall(r"Swap the cables in (\S+) and (\S+\d)", text):
            steps |= {one: other, other: one}
        steps |= dict(re.findall(r"the cable in (\S+) to (\S+\d)", text))
    assert moved(cables, steps) == planned()


def test_a_port_known_only_by_its_mac_is_not_a_pass():
    result = judged(views(swapped("gpu3:eth0", "gpu3:eth1"), spell=by_mac))
    assert (result.findings, result.covered) == ([], "8 of 16 links traced")
    assert "gpu3" in next(iter(gaps(result).values()))


def test_a_hosts_own_addresses_name_its_ports():
    seen = views(swapped("gpu3:eth0", "gpu3:eth1"), spell=by_mac)
    seen["gpu3"] = View(addresses={lldp.mac(address("gpu3", port)): port for port in ("eth0", "eth1")})
    assert [finding.rule for finding in judged(seen).findings] == ["rail-miswired"]


def test_two_hosts_are_told_apart_without_their_ports():
    (finding,) = judged(views(swapped("leaf1:Ethernet1/1", "leaf1:Ethernet2/1"), spell=by_mac)).findings
    assert finding.fix.startswith("Swap the cables in leaf1 Ethernet1/1 and leaf1 Ethernet2/1")


def test_addresses_are_a_ports_own_and_not_its_bonds():
    text = (
        "2: eth0: <BROADCAST,SLAVE,UP> mtu 9000 master bond0\n    link/ether 02:00:00:00:00:01 brd ff:ff:ff:ff:ff:ff\n"
        "3: eth1: <BROADCAST,SLAVE,UP> mtu 9000 master bond0\n"
        "    link/ether 02:00:00:00:00:01 brd ff:ff:ff:ff:ff:ff permaddr 02:00:00:00:00:02\n"
        "4: bond0: <BROADCAST,MASTER,UP> mtu 9000\n    link/ether 02:00:00:00:00:01 brd ff:ff:ff:ff:ff:ff\n"
        "5: bond0.7@bond0: <BROADCAST,UP> mtu 9000\n    link/ether 02:00:00:00:00:01 brd ff:ff:ff:ff:ff:ff\n"
    )
    assert lldp.addresses(text) == {"020000000001": "eth0", "020000000002": "eth1"}


def test_a_switch_is_known_by_its_hostname_and_its_ports_aliases():
    fabric = load_fabric(MIXED)
    ports = list(fabric.devices["leaf2"].ports)

    def spell(device, port):
        return ("rack7-tor", f"etp{ports.index(port)}") if device == "leaf2" else (device, port)

    seen = views(planned(fabric), ("spine1", "spine2"), spell)
    seen["leaf2"] = View(hostname="rack7-tor", aliases={f"etp{at}": port for at, port in enumerate(ports)})
    result = judged(seen, fabric)
    assert (result.findings, result.details["links_traced"]) == ([], 6)


def test_a_link_that_lldp_lacks_is_missing_only_where_both_ends_speak_it():
    result = judged(views(without("leaf1:Ethernet33/1", "gpu1:eth0", "gpu4:eth0", "gpu4:eth1")))
    assert {(each.rule, each.ports[0]) for each in result.findings} == {
        ("link-missing", "spine1:Ethernet1/1"),
        ("link-missing", "leaf1:Ethernet1/1"),
    }
    assert list(gaps(result).values()) == [("gpu4", "leaf1", "leaf2")]


def with_states(seen, name, states):
    return seen | {name: View(seen[name].neighbours, states)}


def test_a_link_that_is_down_is_missing_although_its_lldp_entry_lingers():
    (finding,) = judged(with_states(views(planned()), "leaf1", {"Ethernet1/1": Counters(up=False)})).findings
    assert finding.message == "the link from leaf1 Ethernet1/1 to gpu1 eth0 is down"


def test_a_link_that_is_up_and_silent_is_not_missing():
    result = judged(with_states(views(without("gpu1:eth0")), "leaf1", {"Ethernet1/1": Counters(up=True)}))
    assert (result.findings, result.covered) == ([], "15 of 16 links traced")


def test_a_dead_switch_is_one_finding():
    cables = without(*(str(port) for port in FABRIC.devices["spine2"].ports.values()))
    (finding,) = judged(views(cables, SWITCHES[:3])).findings
    assert finding.message == "all 4 links of spine2 are missing"


@pytest.mark.parametrize(("speed", "severity"), [(200, "error"), (800, "warning")])
def test_a_link_at_another_speed(speed, severity):
    states = {"Ethernet1/1": Counters(up=True, speed=speed * 10**9), "Ethernet2/1": Counters(True, speed=400 * 10**9)}
    (finding,) = judged(with_states(views(planned()), "leaf1", states)).findings
    assert (finding.rule, finding.severity, finding.ports) == (
        "link-slow",
        severity,
        ("leaf1:Ethernet1/1", "gpu1:eth0"),
    )
    assert finding.message.endswith(f"runs at {speed}Gbps, not 400Gbps")


def test_extra_links_are_said_once_and_management_never():
    more = {
        "leaf1:Ethernet40/1": "spine1:Ethernet9/1",
        "spine1:Ethernet9/1": "leaf1:Ethernet40/1",
        "leaf2:Ethernet60/1": "border1:Ethernet1",
        "leaf2:Management1": "oob1:Ethernet7",
        "gpu1:eno1": "oob1:Ethernet8",
    }
    found = judged(views(planned() | more, FABRIC.devices)).findings
    assert [(each.severity, each.message) for each in found] == [
        ("warning", "leaf1 Ethernet40/1 is cabled to spine1 Ethernet9/1, and the intent has no such link"),
        ("info", "the intent lacks border1, seen on leaf2:Ethernet60/1"),
    ]


def reply(name, cables):
    neighbours = views(cables)[name].neighbours
    rows = [{"port": port, "neighborDevice": device, "neighborPort": far} for port, device, (far,) in neighbours]
    return json.dumps({"lldpNeighbors": rows})


def test_saved_outputs_are_found_by_file_name_folder_and_prompt(tmp_path):
    cables, folder = swapped("leaf1:Ethernet1/1", "leaf1:Ethernet2/1"), tmp_path / "saved"
    (folder / "LEAF2").mkdir(parents=True)
    (folder / "lldp_leaf1.example.net_monday.json").write_text(reply("leaf1", cables))
    (folder / "LEAF2/neighbours").write_text(reply("leaf2", cables), "utf-16")
    log = (f"{name}#show lldp neighbors | json\n{reply(name, cables)}\n" for name in ("spine1", "spine2"))
    (folder / "putty.log").write_text("".join(log))
    arguments = ("verify", "cabling", BASE, "--configs", folder, "--format", "json")
    done = cli(*arguments, "--limit", "leaf,spine")
    assert (done.code, done.json["links_traced"], len(done.json["findings"])) == (1, 16, 1)
    done = cli(*arguments)
    assert (done.code, done.json["devices"]["gpu1"]["status"]) == (3, "unreachable")

    arguments = ("--configs", folder, "--limit", "leaf,spine")
    waived = intent(tmp_path, "waivers: [{rule: link-miswired, devices: gpu*, reason: recabled on Monday}]")
    assert "1 waived" in cli("verify", "cabling", waived, *arguments).out
    assert "waiver-unused" not in cli("lint", waived).out


def test_outputs_that_show_no_link_are_no_pass(tmp_path):
    (tmp_path / "leaf1.txt").write_text("% Invalid input\n")
    assert cli("verify", "cabling", BASE, "--configs", tmp_path, "--limit", "leaf1").code == 3
