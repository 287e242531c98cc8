import json

import pytest

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.junos import PLATFORM

ONE = "et-0/0/1"
TEXT = """\
admin@leaf1> show interfaces extensive
Physical interface: et-0/0/1, Enabled, Physical link is Up
  Link-level type: Ethernet, MTU: 9216, Speed: 400Gbps, BPDU Error: None
  Traffic statistics:
   Input  packets:                   70                    0 pps
   Output packets:                   30                    0 pps
  Input errors:
    Errors: 14, Drops: 0, Framing errors: 11
  Output errors:
    Carrier transitions: 5, Errors: 0, Drops: 0
  Egress queues: 12 supported, 5 in use
  Queue counters:       Queued packets  Transmitted packets      Dropped packets
    0                               10                   10                    0
    3                               24                   20                    4
    8                                9                    0                    9
  Queue number:         Mapped forwarding classes
    3                   roce 2
  Ethernet FEC statistics              Errors
    FEC Uncorrected Errors                  6
    FEC Uncorrected Errors Rate             1
  MAC statistics:                      Receive         Transmit
    CRC/Align errors                        11                2
    Oversized frames                         3
    Code violations                          7
  MAC Priority Flow Control Statistics:
    Priority :  3                            40               50

  Logical interface et-0/0/1.0 (Index 70)
     Input  packets:                 999

admin@leaf1> show interfaces queue
Physical interface: et-0/0/1, Enabled, Physical link is Up
Egress queues: 12 supported, 5 in use
Queue: 3, Forwarding classes: roce
  Queued:
    Bytes                :                  9999                     0 bps
  Transmitted:
    Bytes                :                  8000                     0 bps
    Tail-dropped packets : Not Available
    Total-dropped packets:                     5                     0 pps
    ECN-CE packets       :                    60                     0 pps
"""
OPTICS = """\
Physical interface: et-0/0/1
    Laser output power high alarm threshold   :  3.1623 mW / 5.00 dBm
    Laser output power low alarm threshold    :  0.1000 mW / -10.00 dBm
    Laser rx power low alarm threshold        :  0.0501 mW / -13.00 dBm
    Laser rx power low warning threshold      :  0.1000 mW / -10.00 dBm
  Lane 0
    Laser output power                        :  1.259 mW / 1.00 dBm
    Laser receiver power                      :  0.501 mW / -3.00 dBm
    Laser receiver power low alarm            :  Off
  Lane 1
    Laser output power                        :  1.000 mW / 0.00 dBm
    Laser receiver power                      :  0.000 mW / - Inf dBm
"""


def xml(content):
    port = f'<physical-interface junos:style="x">\n<name>\n{ONE}\n</name>{content}</physical-interface>'
    return PLATFORM.health({"saved": f"admin@leaf1> show\n<rpc-reply>{port}<physical-interface><name>et-0/0/2"})


def test_links_and_queues_as_text():
    link = {"up": True, "speed": 400 * 10**9, "link_downs": 2, "packets": 100}
    errors = {"fcs_errors": 11, "symbol_errors": 7, "fec_uncorrectable": 6, "oversize": 3}
    pauses = {"pauses_received": {3: 40}, "pauses_sent": {3: 50}, "pause_frames": 90}
    queues = {"drops": {0: 0, 3: 5}, "tx_bytes": {3: 8000}, "marks": {3: 60}}
    assert PLATFORM.health({"saved": TEXT}) == {ONE: Counters(**link, **errors, **pauses, **queues)}


def test_a_dark_lane_is_spare_only_on_a_link_that_is_up():
    lit = (Light("rx", 0, -3, -13, -10), Light("tx", 0, 1, -10, None, None, 5))
    assert PLATFORM.health({"optics": OPTICS, "links": TEXT})[ONE].light == lit
    assert [lane.power for lane in PLATFORM.health({"optics": OPTICS})[ONE].light] == [-3, -40, 1, 0]


def test_a_module_with_one_lane_that_gives_milliwatts():
    module = "<rx-signal-avg-optical-power>0.1</rx-signal-avg-optical-power>"
    module += "<laser-rx-power-low-alarm-threshold>0.01</laser-rx-power-low-alarm-threshold>"
    assert xml(f"<optics-diagnostics>{module}</optics-diagnostics>") == {
        ONE: Counters(light=(Light("rx", 0, -10, -20),))
    }


@pytest.mark.parametrize(("errors", "oversize"), [(900, 900), (2, None)])
def test_jumbo_frames_that_were_forwarded_are_not_oversize(errors, oversize):
    frames = "<ethernet-mac-statistics><input-oversized-frames>900</input-oversized-frames></ethernet-mac-statistics>"
    assert (
        xml(f"{frames}<input-error-list><input-errors>{errors}</input-errors></input-error-list>")[ONE].oversize
        == oversize
    )


def test_a_queue_that_has_not_recovered_is_stalled():
    rows = "<queue-number>{}</queue-number><detected>{}</detected><recovered>{}</recovered>"
    port = xml(f"<ethernet-pfcwd-statistics>{rows.format(3, 2, 1)}{rows.format(4, 1, 1)}</ethernet-pfcwd-statistics>")[
        ONE
    ]
    assert (port.storms, port.stalled) == (3, (3,))


def test_display_json():
    errors = [{"carrier-transitions": [{"data": "3"}]}]
    port = {"name": [{"data": ONE}], "oper-status": [{"data": "down"}], "output-error-list": errors}
    text = json.dumps({"interface-information": [{"physical-interface": [port]}]}, indent=4)
    assert PLATFORM.health({"saved": text}) == {ONE: Counters(up=False, link_downs=1)}


def test_a_real_reply(shared):
    found = PLATFORM.health({"saved": (shared / "corpus/junos/get-interface-information.xml").read_text()})
    assert list(found) == ["ge-0/0/0", "ge-0/0/1"]
    assert found["ge-0/0/0"].packets == 1207 + 3959
    for port in found.values():
        assert (port.up, port.speed, port.link_downs, port.drops) == (True, 10**9, 0, dict.fromkeys(range(4), 0))
        assert (port.fcs_errors, port.symbol_errors, port.oversize, port.pauses_sent) == (0, 0, 0, None)
