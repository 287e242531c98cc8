import json

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.nxos import PLATFORM

ONE = "Ethernet1/1"
TEXT = """\
leaf1# show interface counters errors
--------------------------------------------------------------------------------
Port          Align-Err    FCS-Err   Xmit-Err    Rcv-Err  UnderSize OutDiscards
--------------------------------------------------------------------------------
mgmt0                 0          4         --         --         --          --
Eth1/1                0         17          0         20          0           0

Port         Single-Col  Multi-Col   Late-Col  Exces-Col  Carri-Sen       Runts
Eth1/1                1          1          1          1          1           1

Port          Giants SQETest-Err Deferred-Tx IntMacTx-Er IntMacRx-Er Symbol-Err
Eth1/1             3          --           0           0           0         --
leaf1# show interface
Ethernet1/1 is up
admin state is up, Dedicated Interface
  full-duplex, 200 Gb/s, media type is 400G
  6 interface resets
    70 input packets  9000 bytes
    0 runts  3 giants  900 CRC  0 no buffer
    30 output packets  4000 bytes
Ethernet1/2 is down (XCVR not inserted)
  auto-duplex, auto-speed
leaf1# show interface transceiver details
Ethernet1/1
    transceiver is present
    type is QSFP-DD-400G-DR4

Lane Number:1 Network Lane
  Tx Power       1.10 dBm       6.00 dBm   -6.00 dBm    4.00 dBm     -3.00 dBm
  Rx Power      -8.20 dBm -     6.00 dBm  -10.00 dBm    4.00 dBm     -7.00 dBm
Lane Number:2 Network Lane
  Tx Power          N/A         6.00 dBm   -6.00 dBm    4.00 dBm     -3.00 dBm
  Rx Power       0.25 dBm       6.00 dBm  -10.00 dBm    4.00 dBm     -7.00 dBm

Ethernet1/2
    transceiver is not present

Ethernet1/3
    transceiver is present
    type is QSFP-100G-CR4
"""
QUEUING = """\
Egress Queuing for Ethernet1/1 [System]
|                              QOS GROUP 3                    |
|                   Tx Byts |            5000|               7|
| WRED/AFD & Tail Drop Pkts |               2|               7|
| WRED/AFD & Tail Drop Byts |            2000|               7|
|                  ECN Pkts |              40|               0|
|       WD & Tail Drop Pkts |               1|               0|
|                      CONTROL QOS GROUP                      |
| WRED/AFD & Tail Drop Pkts |              99|               0|
Ingress Queuing for Ethernet1/1
QoS-Group#                 Pause
Per Port Ingress Statistics
Ingress Overflow Drop Pkts                       8
Per Slice Ingress Statistics
Ingress Overflow Drop Pkts                       88
PFC_COS QOS_Group   TxPause             TxCount   RxPause             RxCount
      3         3    Active                  12  Inactive                   5
leaf1# show interface priority-flow-control
Port               Mode Oper(VL bmap)  RxPPP      TxPPP
Ethernet1/1        On   On  (8)       5          12
Ethernet1/2        Auto Off           1          2
leaf1# show interface priority-flow-control detail
Ethernet1/3
    Admin Mode: On
        |  Priority0  |  Priority1  |  Priority2  |  Priority3  |  Priority4  |  Priority5  |  Priority6  |  Priority7
    Rx  |0            |0            |0            |6            |0            |0            |0            |0
    Tx  |0            |0            |0            |9            |0            |0            |0            |0
"""


def test_counters_that_are_not_reported_are_none():
    row = {"interface": ONE, "state": "up", "eth_inpkts": "5", "eth_outpkts": 7, "eth_reset_cntr": "n/a"}
    reply = {"ins_api": {"outputs": {"output": {"body": {"TABLE_interface": {"ROW_interface": row}}}}}}
    assert PLATFORM.health({"saved": json.dumps(reply)}) == {ONE: Counters(up=True, packets=12)}


def test_links_errors_and_modules_as_text_without_the_frames_that_others_stomped():
    limits = (-10, -7, 4, 6)
    lanes = (Light("rx", 1, -8.2, *limits), Light("rx", 2, 0.25, *limits), Light("tx", 1, 1.1, -6, -3, 4, 6))
    assert PLATFORM.health({"saved": TEXT}) == {
        ONE: Counters(up=True, speed=200 * 10**9, link_downs=6, packets=100, fcs_errors=17, oversize=3, light=lanes),
        "Ethernet1/2": Counters(up=False),
        "Ethernet1/3": Counters(light=()),
    }


def test_queues_and_pauses_as_text():
    one, two, three = (PLATFORM.health({"saved": QUEUING})[f"Ethernet1/{n}"] for n in (1, 2, 3))
    assert (one.drops, one.tx_bytes, one.marks, one.ingress_drops) == ({3: 3}, {3: 5000}, {3: 40}, {-1: 8})
    assert (one.pauses_sent, one.pauses_received, one.pause_frames) == ({3: 12}, {3: 5}, 17)
    assert (two.pauses_sent, two.pauses_received) == ({-1: 2}, {-1: 1})
    assert (three.pauses_sent[3], three.pauses_received[3], three.pause_frames) == (9, 6, 15)


def test_a_real_switchs_errors_and_modules(shared):
    def read(name):
        return PLATFORM.health({name: (shared / f"corpus/nxos/show_interface_{name}.json").read_text()})

    errors, modules = read("counters_errors"), read("transceiver_details")
    copper = [f"Ethernet1/{n}" for n in range(1, 36)]
    assert set(modules) == {*copper, *(f"Ethernet1/36/{n}" for n in range(1, 5))}
    assert all(errors[port] == Counters(fcs_errors=0, symbol_errors=0, oversize=0) for port in modules)
    assert all(modules[port].light == () for port in copper)
    powers = [[lane.power for lane in modules[f"Ethernet1/36/{n}"].light] for n in range(1, 5)]
    assert powers == [[-1.24, -1.78], [-1.27, -1.6], [-40, -2.01], [-2.15, -2.33]]
    assert modules["Ethernet1/36/3"].light == (
        Light("rx", 1, -40, -14.1, -11.1, 2.39, 3.4),
        Light("tx", 1, -2.01, -9.5, -7.52, 1.99, 2.99),
    )
