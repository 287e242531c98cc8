"""Hand edits that leave a port lossy, although the lines that we wrote are all still there."""

import copy

import pytest

from dlnet_cfg.drift.differences import judge
from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.base import CannotChangeError
from tests.platforms.cumulus import support as cumulus
from tests.platforms.junos import support as junos
from tests.platforms.nxos import support as nxos
from tests.platforms.sonic import support as sonic

PFC = keys.PFC[3]


@pytest.mark.parametrize(("state", "drift"), [("  state enabled\n", False), ("", True)])
def test_an_nxos_port_profile_counts_only_while_it_is_enabled(state, drift):
    lab, wanted = nxos.factory(), nxos.fitted(nxos.ROCE)
    nxos.pushed(lab, wanted)
    mode = "  priority-flow-control mode on\n"
    text = lab.running_config().replace(mode, "  inherit port-profile ROCE\n")
    held = nxos.read(f"port-profile type ethernet ROCE\n{mode}{state}{text}", nxos.switch()).settings[nxos.ONE]
    assert nxos.drift(wanted[nxos.ONE], held) == ({PFC} if drift else set())


def test_an_nxos_member_that_has_lost_its_pfc_mode_is_mended():
    members = (nxos.ONE, nxos.TWO)
    lab, device = nxos.factory(bundle=nxos.BUNDLE), nxos.switch(members, nxos.BUNDLE)
    wanted = nxos.fitted(nxos.ROCE, members)
    nxos.pushed(lab, wanted, device)
    sound = lab.running_config()
    lab.configure([f"interface {nxos.ONE}", "no priority-flow-control mode on"])
    edited = lab.running_config()
    held = nxos.read(edited, device).settings
    assert [nxos.drift(wanted[name], held[name]) for name in members] == [{PFC}, set()]
    change = nxos.pushed(lab, wanted, device)
    assert lab.running_config() == sound
    lab.configure(change.inverse)
    assert lab.running_config() == edited


@pytest.fixture(scope="module")
def junos_config():
    box = junos.emulated()
    junos.push(box, junos.switch(), junos.fitted(junos.ROCE))
    return box.running_config()


UNIT = f"set interfaces {junos.ONE} unit 0 family"
FILTER = "set firewall family inet filter"
SWITCHED = f"delete interfaces {junos.ONE} unit 0\n{UNIT} ethernet-switching vlan members gpus\nset vlans gpus"
TO_BEST_EFFORT = f"{FILTER} f term a then forwarding-class best-effort"
LOSSLESS = "class-of-service classifiers dscp DLNET-DSCP forwarding-class DLNET-Q3-P3"
DROP_MAP = "class-of-service schedulers DLNET-QUEUES-Q3 drop-profile-map"


@pytest.mark.parametrize(
    ("edit", "setting"),
    [
        (f"{UNIT} inet filter input f\n{FILTER} f term a then dscp be", keys.RECLASSIFIED),
        (f"{UNIT} inet filter input f\n{FILTER} f term a then count c forwarding-class fcoe", keys.RECLASSIFIED),
        (f"{UNIT} inet filter input-chain [ e f ]\n{TO_BEST_EFFORT}", keys.RECLASSIFIED),
        (f"{UNIT} inet filter input g\n{FILTER} g term a filter f\n{TO_BEST_EFFORT}", keys.RECLASSIFIED),
        (
            f"{SWITCHED} l3-interface irb.5\nset interfaces irb mtu 9216\n"
            f"set interfaces irb unit 5 family inet filter input f\n{TO_BEST_EFFORT}",
            keys.RECLASSIFIED,
        ),
        (
            f"{SWITCHED} forwarding-options filter input f\n{TO_BEST_EFFORT.replace('inet', 'ethernet-switching')}",
            keys.RECLASSIFIED,
        ),
        (f"{UNIT} inet filter input f\n{FILTER} f term a from dscp ef\n{FILTER} f term b filter f", None),
        (f"{UNIT} inet6 mtu 1500", keys.MTU),
        (
            f"delete {LOSSLESS}\nset {LOSSLESS} loss-priority high code-points 011010\n"
            f"delete {DROP_MAP}\nset {DROP_MAP} loss-priority low protocol any drop-profile DLNET-QUEUES-Q3",
            keys.QUEUE[3].ecn,
        ),
        (f"delete {LOSSLESS}\nset {LOSSLESS} loss-priority high code-points 011010", None),
    ],
)
def test_what_undoes_a_junos_port(junos_config, edit, setting):
    held = junos.read(f"{junos_config}\n{edit}\n", junos.switch()).settings[junos.ONE]
    drift = junos.drift(junos.fit(junos.ROCE).settings, held)
    assert setting in drift if setting else not drift


def test_a_junos_port_that_joins_a_bundle_is_bound_there():
    box, device, wanted = junos.emulated(), junos.switch(), junos.fitted(junos.LIKE_THEIRS)
    box.configure(junos.THEIRS)
    junos.push(box, device, wanted)
    box.configure(f"delete interfaces {junos.ONE}\nset interfaces {junos.ONE} ether-options 802.3ad ae0\n")
    box.configure("set interfaces ae0 mtu 9014\nset interfaces ae0 unit 0 family inet address 192.0.2.0/31")
    held = junos.read(box.running_config(), device).settings[junos.ONE]
    assert PFC in junos.drift(wanted[junos.ONE], held) & held.assumed
    assert not box.forwarding()[junos.ONE].pfc
    junos.push(box, device, wanted)
    assert box.forwarding()[junos.ONE].pfc == {3}


@pytest.fixture(scope="module")
def sonic_tables():
    box = sonic.switch()
    sonic.push(box)
    return box.db


@pytest.mark.parametrize("table", ["DSCP_TO_TC_MAP", "TC_TO_QUEUE_MAP", "MAP_PFC_PRIORITY_TO_QUEUE"])
def test_a_sonic_row_that_names_a_missing_map_is_drift_that_no_patch_could_take_back(sonic_tables, table):
    device, wanted = sonic.desired()
    reading = sonic.parse({name: rows for name, rows in sonic_tables.items() if name != table}, device=device)
    assert PFC in judge(wanted[sonic.ONE], reading.settings[sonic.ONE], None).differing
    with pytest.raises(CannotChangeError, match=rf"names {table}\|DLNET, which the switch does not have"):
        sonic.plan(reading, device, wanted)


def test_a_sonic_watchdog_needs_its_counters_polled(sonic_tables):
    box = sonic.switch()
    box.write(copy.deepcopy(sonic_tables))
    box.merge({"FLEX_COUNTER_TABLE": {"PFCWD": {"FLEX_COUNTER_STATUS": "disable"}}})
    assert sonic.parse(box.db).settings[sonic.ONE][keys.WATCHDOG] is False
    assert len(sonic.push(box).commands) == 1
    assert box.db == sonic_tables


@pytest.mark.parametrize(
    "edit",
    [
        "nv set qos traffic-pool default-lossy switch-priority 0,3",
        "nv set qos traffic-pool default-lossless switch-priority 4",
        "nv set qos traffic-pool default-lossless switch-priority 3\n"
        "nv unset qos traffic-pool default-lossless memory-percent",
    ],
)
def test_a_cumulus_priority_needs_room_in_the_lossless_pool(tmp_path, edit):
    leaf = cumulus.Leaf(tmp_path)
    switch = leaf.switch()

    def run(*commands):
        switch.configure("\n".join((*commands, "nv config apply -y")))

    run(*leaf.change(leaf.read(switch)).commands, edit)
    edited, reading = switch.running_config(), leaf.read(switch)
    assert not leaf.holds(reading)
    change = leaf.change(reading)
    run(*change.commands)
    assert leaf.holds(leaf.read(switch))
    run(*change.inverse)
    assert switch.running_config() == edited


def test_a_cumulus_mtu_is_unknown_where_nvue_does_not_write_it():
    text = "nv set interface swp1 link mtu 9000\nnv set system config apply ignore /etc/network/interfaces\n"
    assert keys.MTU in cumulus.parse(text).settings["swp1"].unknown
