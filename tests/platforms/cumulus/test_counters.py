import json

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.cumulus import PLATFORM

TEXT = """\
cumulus@leaf1:mgmt:~$ nv show interface
Interface  Admin Status  Oper Status  Speed  MTU   Type
---------  ------------  -----------  -----  ----  ----
swp1s0     up            up           200G   9216  swp
swp2       up            down                9216  swp
cumulus@leaf1:mgmt:~$ nv show interface swp1s0 counters
                     operational  applied
-------------------  -----------  -------
carrier-transitions  5

Error Counters
=================
    Counter           Receive  Transmit
    ----------------  -------  --------
    FCS Errors        12       n/a
    Oversize Errors   3        n/a
    Symbol Errors     n/a      n/a

Egress Queue Statistics
==========================
    traffic-class  tx-frames  tx-bytes   tx-uc-buffer-discards  wred-discards
    -------------  ---------  ---------  ---------------------  -------------
    0              70         900 Bytes  1.20 KB                0
    3              30         1.43 MB    4 Bytes                1

PFC Statistics
=================
    switch-priority  rx-pause-frames  rx-pause-duration  tx-pause-frames  tx-pause-duration
    ---------------  ---------------  -----------------  ---------------  -----------------
    3                40               7                  50               7
cumulus@leaf1:mgmt:~$ nv show interface swp1s0 qos roce counters
rx-stats
  rx-non-roce-stats
    no-buffer-discard    55           Rx buffer discards for other traffic
  rx-roce-stats
    no-buffer-discard    6
tx-stats
  tx-ecn-stats
    ecn-marked-packets   80
cumulus@leaf1:mgmt:~$ nv show interface swp1s0 link phy-detail
effective-errors         9
cumulus@leaf1:mgmt:~$ nv show interface swp2 transceiver
cable-type             : Passive copper cable
"""
MODULES = """\
cumulus@leaf1:~$ nv show platform transceiver swp1
channel:
  channel-1:
    rx-power:
        power                 : 0.5012 mW / -3.00 dBm
        high-alarm-threshold  : 5.00 dBm
        low-alarm-threshold   : -12.00 dBm
        high-warning-threshold: 3.00 dBm
        low-warning-threshold : -9.00 dBm
cumulus@leaf1:~$ nv show interface swp1 transceiver
ch-1-rx-power          : 0.5012 mW / -3.00 dBm
ch-2-rx-power          : 0.0000 mW / -inf dBm
cumulus@leaf1:~$ nv show interface swp2 transceiver thresholds
voltage              -     3.2862 V        3.5000 V        3.4650 V        3.1350 V        3.1000 V
tx-power             1     1.00 dBm        5.00 dBm        3.00 dBm        -8.00 dBm       -11.00 dBm      1.2589 mW
                     2     0.00 dBm        5.00 dBm        3.00 dBm        -8.00 dBm       -11.00 dBm      1.0000 mW
"""


def test_each_output_is_of_the_port_that_its_command_names_and_a_scaled_count_is_none():
    link = {"up": True, "speed": 200 * 10**9, "link_downs": 2, "packets": 100}
    errors = {"fcs_errors": 12, "oversize": 3, "fec_uncorrectable": 9}
    queues = {"drops": {3: 5}, "tx_bytes": {0: 900}, "ingress_drops": {-1: 6}, "marks": {-1: 80}}
    pauses = {"pauses_received": {3: 40}, "pauses_sent": {3: 50}, "pause_frames": 90}
    assert PLATFORM.health({"swp9.txt": TEXT}) == {
        "swp1s0": Counters(**link, **errors, **queues, **pauses),
        "swp2": Counters(up=False, light=()),
    }


def test_the_three_forms_of_a_module():
    assert PLATFORM.health({"saved": MODULES}) == {
        "swp1": Counters(light=(Light("rx", 1, -3, -12, -9, 3, 5), Light("rx", 2, -40))),
        "swp2": Counters(light=(Light("tx", 1, 1, -11, -8, 3, 5), Light("tx", 2, 0, -11, -8, 3, 5))),
    }


def test_json_is_of_the_port_that_its_file_names_or_of_none():
    reply = json.dumps({"pfc-stats": {"3": {"tx-pause-frames": 4}}})
    assert PLATFORM.health({"leaf1/qos_swp12s1.json": reply}) == {"swp12s1": Counters(pauses_sent={3: 4})}
    assert PLATFORM.health({"leaf1/qos.json": reply}) == {}


def test_what_is_configured_is_not_taken_for_the_state():
    listing = json.dumps({"swp1": {"link": {"state": {"up": {}}, "speed": "400G"}}})
    assert PLATFORM.health({"saved": listing}) == {"swp1": Counters(up=True, speed=400 * 10**9)}
    assert PLATFORM.health({"saved": f"$ nv show interface --applied -o json\n{listing}"}) == {}


def test_the_vendors_watchdog_table(shared):
    text = (shared / "corpus/cumulus/nv-show-interface-qos-pfc-watchdog.txt").read_text()
    assert PLATFORM.health({"swp1.txt": text}) == {"swp1": Counters(storms=8, stalled=(2, 7))}
