"""Round trip, convergence, undo and ownership, against the lab's switch."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dlnet_cfg.fabric import keys
from dlnet_cfg.platforms.sonic import PLATFORM, patch, tree
from tests.platforms.sonic.support import OTHER, PORTS, desired, holds, parse, plan, push, run, stocked, switch

_EDITS = (
    {},
    {"PORT": {"Ethernet0": {"mtu": "1500", "pfc_asym": "on"}}},
    {"PORT_QOS_MAP": {"Ethernet8": {"pfc_enable": "2,5"}}},
    {"SCHEDULER": {"top": {"type": "STRICT"}}, "QUEUE": {"Ethernet0|7": {"scheduler": "top"}}},
    {"DOT1P_TO_TC_MAP": {"L2": {"3": "3"}}, "PORT_QOS_MAP": {"Ethernet0": {"dot1p_to_tc_map": "L2"}}},
    {"PFC_WD": {"Ethernet8": {"action": "alert", "detection_time": "600", "restoration_time": "600"}}},
)


@st.composite
def intents(draw):
    def one(*choices):
        return draw(st.sampled_from(choices))

    share = one(90, 55)
    roce = {
        "dscp": one(26, [24, 26], 3),
        "priority": one(3, 4, 5),
        "share": f"{share}%",
        "ecn": one("off", {"min": "100KB"}, {"min": "500 cells", "probability": "33%"}),
    }
    policy = {
        "mtu": one(9000, 4200, "keep"),
        "trust": one("dscp", "dscp", "pcp", "both"),
        "watchdog": one("off", "keep", {"detect": "300ms", "action": "forward"}),
        "load_balancing": one("keep", "ecmp"),
        "classes": {"roce": roce, "cnp": {"queue": one(6, 7)}, "other": {"share": f"{100 - share}%"}},
    }
    one_port = {"match": {"ports": "leaf1:Ethernet8"}, "policy": {"classes": {"cnp": {"dscp": one(48, 46)}}}}
    return f"policy: {json.dumps(policy)}\noverrides: [{json.dumps(one_port)}]"


@st.composite
def switches(draw):
    box = draw(st.sampled_from((switch, stocked)))(model=draw(st.sampled_from(("Mellanox-SN4700-O32", "ACS-SN5600"))))
    if draw(st.booleans()):
        push(box, draw(intents()))
    box.load(draw(st.sampled_from(_EDITS)))
    return box


def check_laws(box, device, wanted, part=1.0):
    text, before, old = box.running_config(), parse(box.db), box.db
    change = plan(before, device, wanted)
    flaps = len(box.flapped)
    run(box, change.commands)
    after = parse(box.db)
    assert holds(wanted, after)
    assert not plan(after, device, wanted).commands
    assert set(box.flapped[flaps:]) <= set(change.disrupted)
    for port in wanted:
        assert change.after.settings[port].owned().items() <= after.settings[port].owned().items()
    assert not change.reaches
    for port in before.settings.keys() - wanted.keys():
        assert after.settings[port].owned() == before.settings[port].owned()
    for table in tree.REFERENCES.values():
        assert all(box.db[table][name] == row for name, row in old.get(table, {}).items() if "DLNET" not in name)
    run(box, change.inverse)
    assert (box.running_config(), parse(box.db).digest) == (text, before.digest)

    # The timer's patch and the inverse each cope with a change that stopped halfway.
    back = patch.way_back(box.db, patch.applied(box.db, change.commands))
    for undo in (lambda: box.apply_patch(back), lambda: run(box, change.inverse)):
        box.write(patch.applied(box.db, change.commands[: int(part * len(change.commands))]))
        undo()
        assert parse(box.db).digest == before.digest


@settings(max_examples=15)
@given(intents(), st.sampled_from(("keep", "{gnmi: true, certificate: leaf, client_ca: collectors, port: 9339}")))
def test_round_trip(text, telemetry):
    device, wanted = desired(text.replace("policy: {", f"policy: {{telemetry: {telemetry}, ", 1))
    assert holds(wanted, PLATFORM.parse(PLATFORM.render(device, wanted), device))


@settings(max_examples=20)
@given(switches(), intents(), st.sampled_from((0, 0.3, 0.7, 1)))
def test_convergence_undo_and_ownership(box, text, part):
    check_laws(box, *desired(text), part)


@settings(max_examples=10)
@given(switches(), intents())
def test_old_values_can_be_asked_for_as_they_were_read(box, text):
    before = parse(box.db)
    push(box, text)
    now, device = parse(box.db), desired(text)[0]
    derived = (keys.HEADROOM, keys.BUFFER_ALPHA)
    old = {
        port: (was := before.settings[port]).without(
            key for key in was.values if key in derived or was[key] == now.settings[port].get(key)
        )
        for port in PORTS
    }
    run(box, PLATFORM.change(now, device, old, intended=old).commands)
    assert holds(old, parse(box.db))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["config_db-s6000-pfcwd", "qos-arista7260-dualtor", "qos-mellanox4600c-c64"])
def test_from_a_vendors_configuration(shared, name):
    box = switch(config=(shared / f"corpus/sonic/{name}.json").read_text())
    device, wanted = desired("policy: {watchdog: keep, buffers: keep}")
    check_laws(box, device, {"Ethernet4": wanted[PORTS[0]], OTHER: wanted[PORTS[1]]}, 0.5)
