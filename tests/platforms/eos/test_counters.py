import json

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.eos import PLATFORM
from tests.platforms.eos.support import ONE, TWO

LINKS = """\
leaf1#show interfaces
Ethernet1/1 is up, line protocol is up (connected)
  IP MTU 9214 bytes , BW 400000000 kbit
  7 link status changes since last clear
     900 packets input, 31440 bytes
     0 runts, 3 giants
     26 input errors, 12 CRC, 0 alignment, 11 symbol, 0 input discards
     100 packets output, 33221 bytes
Ethernet2/1 is administratively down, line protocol is notpresent (disabled)
  Ethernet MTU 9214 bytes , BW 400000000 kbit
Management1 is up, line protocol is up (connected)
     1 input errors, 1 CRC, 0 alignment, 0 symbol, 0 input discards
"""
DETAIL = """\
leaf1#show interfaces transceiver detail
                         High Alarm  High Warn   Low Alarm   Low Warn
           Rx Power      Threshold   Threshold   Threshold   Threshold
Port       (dBm)         (dBm)       (dBm)       (dBm)       (dBm)
-------    ------------  ----------  ----------  ----------  ----------
Et1/1      -1.25         5.00        4.00        -12.00      -9.00
Et1/2      -9.50 -       5.00        4.00        -12.00      -9.00
Et1/3      -30.00 --     5.00        4.00        -12.00      -9.00
Et3/1      N/A           N/A         N/A         N/A         N/A
leaf1#
"""


def health(*replies):
    return PLATFORM.health({"saved": "".join(f"leaf1#show\n{json.dumps(each, indent=1)}\n" for each in replies)})


def test_what_is_missing_or_a_dash_is_not_zero():
    assert health(
        {"interfaces": {ONE: {"lineProtocolStatus": "down", "bandwidth": 10**11}}},
        {"interfaceCounters": {ONE: {"rxFrames": "-", "txFrames": 4}}},
        {"egressQueueCounters": "unsupported"},
    ) == {ONE: Counters(up=False, pauses_sent={-1: 4})}


def test_a_port_is_listed_only_once_its_watchdog_has_fired():
    links = {"interfaces": {port: {"lineProtocolStatus": "up"} for port in (ONE, TWO)}}
    found = health(links, {"interfaces": {ONE: {"txQueues": {"3": {"stuckCount": 2}}}}})
    assert (found[ONE].storms, found[TWO].storms) == (2, 0)
    quiet = '{"interfaces": {}}'
    assert PLATFORM.health({"a": json.dumps(links), "watchdog.json": quiet})[ONE].storms == 0
    assert PLATFORM.health({"a": json.dumps(links), "optics.json": quiet})[ONE].storms is None


def test_drops_at_ingress_count_and_a_range_with_drops_is_no_queues():
    def sides(ingress):
        dropped = {"ingressVoqCounters": ingress, "egressQueueCounters": 0}
        return {side: {"countersSum": {"droppedPackets": count}} for side, count in dropped.items()}

    voq = {"interfaces": {ONE: {"trafficClasses": {"TC0-1": sides(5), "TC3": sides(7), "TC6-7": sides(0)}}}}
    classes = {"TC3": {"dropPrecedences": {"DP0": {"droppedPackets": 0, "enqueuedBytes": 9}}}}
    egress = {"egressQueueCounters": {"interfaces": {ONE: {"ucastQueues": {"trafficClasses": classes}}}}}
    assert (
        health(voq, egress) == health(egress, voq) == {ONE: Counters(drops={3: 7, 6: 0, 7: 0, -1: 5}, tx_bytes={3: 9})}
    )


def test_text_gives_a_port_its_lanes_in_use():
    lanes = tuple(Light("rx", lane, power, -12, -9, 4, 5) for lane, power in ((1, -1.25), (2, -9.5)))
    assert PLATFORM.health({"saved": (LINKS + DETAIL).replace("\n", "\r\n")}) == {
        "Ethernet1/1": Counters(
            up=True,
            speed=400 * 10**9,
            link_downs=3,
            packets=1000,
            fcs_errors=12,
            symbol_errors=11,
            oversize=3,
            light=lanes,
        ),
        "Ethernet2/1": Counters(up=False),
    }


def test_the_table_of_errors():
    text = """\
Port     FCS  Align  Symbol  Rx  Runts  Giants  Tx
Ma1        9      0       0   9      0       0   0
Et1/1      5      0       6  11      0       2   0
leaf1#show something else
Et2/1      1      1       1   1      1       1   1
"""
    assert PLATFORM.health({"saved": text}) == {"Ethernet1/1": Counters(fcs_errors=5, symbol_errors=6, oversize=2)}


def test_copper_has_no_light_and_an_empty_cage_shows_nothing():
    modules = {ONE: {"mediaType": "400GBASE-CR8", "parameters": {}}, TWO: {"displayName": TWO}}
    assert health({"jsonrpc": "2.0", "result": [{"interfaces": modules}]}) == {ONE: Counters(light=())}


def test_uncorrected_codewords_are_known_after_the_poll_that_saw_them():
    phys = [{"fec": {"uncorrectedCodewords": {"value": 0, "changes": 4}}}, {"description": {}}]
    found = health({"interfacePhyStatuses": {ONE: {"phyStatuses": phys}, TWO: {"phyStatuses": [{}]}}})
    assert (found[ONE].fec_uncorrectable, found[TWO].fec_uncorrectable) == (4, None)


def test_the_shapes_that_aristas_own_tests_use(shared):
    def read(command, field):
        text = (shared / "corpus/eos" / f"show_{command.replace(' ', '_')}.json").read_text()
        return {port[8:]: getattr(each, field) for port, each in PLATFORM.health({"saved": text}).items()}

    for field, counts in (("pauses_received", (1, 0, 2, 0)), ("pauses_sent", (0, 2, 0, 1))):
        assert read("priority-flow-control counters", field) == {f"3/{n}/1": {-1: c} for n, c in enumerate(counts, 1)}
    assert read("interfaces counters queue detail", "drops") == {"1": {0: 2, 1: 0}, "2": {0: 0, 1: 2}}
    assert read("interfaces counters queue drops", "drops") == {"48": {-1: 1}, "49": {-1: 3}}
    assert read("qos interfaces ecn counters queue", "marks") == {
        "10/28/1": {1: 0, 2: 0},
        "10/20/1": {0: 0, 1: 2, 2: 0},
        "10/16/1": {0: 0, 1: 0},
        "10/3/1": {0: 0, 1: 0, 2: 2},
    }
    modules = read("interfaces transceiver dom thresholds", "light")
    assert {port: [round(lane.power, 1) for lane in lanes] for port, lanes in modules.items()} == {
        "2/1": [-30.1, -0.1, -40.0, -1.5],
        "7/1/1": [-29.6, -2.4, -23.2, -2.7],
        "8/1/1": [-29.6, -2.4, -23.2, -2.7],
    }
    assert modules["2/1"][1] == Light("rx", 2, -0.09972101229705288, -13.29754146925876, -10.301183562535002)
