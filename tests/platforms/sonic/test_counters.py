import json

import pytest
from ruamel.yaml import YAML

from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms.sonic import PLATFORM, counters

TEXT = """\
admin@leaf1:~$ show interfaces counters fec-stats
    IFACE    STATE    FEC_CORR    FEC_UNCORR    FEC_SYMBOL_ERR
---------  -------  ----------  ------------  ----------------
Ethernet0        U   9,000,000         1,002         9,100,000
Ethernet8        X         N/A           N/A               N/A
admin@leaf1:~$ show priority-group watermark shared
Ingress shared pool occupancy per PG:
     Port    PG0    PG3
---------  -----  -----
Ethernet0      1     70
admin@leaf1:~$ show priority-group drop counters
Ingress PG dropped packets:
     Port    PG0    PG3
---------  -----  -----
Ethernet0    N/A      4
admin@leaf1:~$ show queue counters
     Port    TxQ    Counter/pkts    Counter/bytes    Drop/pkts    Drop/bytes
---------  -----  --------------  ---------------  -----------  ------------
Ethernet0    UC3           1,000        4,000,000            2           N/A
Ethernet0   MC11               5                5            5             5
admin@leaf1:~$ pfcwd show stats
      QUEUE    STATUS    STORM DETECTED/RESTORED
-----------  --------  -------------------------
Ethernet0:3   stormed                        2/1
admin@leaf1:~$ show interfaces transceiver eeprom --dom
Ethernet0: SFP EEPROM detected
        ChannelMonitorValues:
                RX1Power: -2.5000dBm
                RX2Power: -infdBm
                TX1Power: N/A
        ChannelThresholdValues:
                RxPowerHighAlarm  : 5.0000dBm
                RxPowerLowAlarm   : -11.0000dBm
                RxPowerLowWarning : N/A

Ethernet8: SFP EEPROM detected
        Specification compliance: passive_copper_media_interface
        ChannelMonitorValues:
                RX1Power: -40.0dBm

Ethernet16: SFP EEPROM Not detected
"""


def test_a_terminal_with_several_outputs():
    found = PLATFORM.health({"saved": TEXT})
    queues = {"drops": {3: 2}, "ingress_drops": {3: 4}, "tx_bytes": {3: 4_000_000}, "storms": 2, "stalled": (3,)}
    assert found == {
        "Ethernet0": Counters(
            up=True, fec_uncorrectable=1002, light=(Light("rx", 1, -2.5, -11, None, None, 5),), **queues
        ),
        "Ethernet8": Counters(up=False, light=(), storms=0, stalled=()),
    }
    assert counters.for_gates(found["Ethernet0"]).drops == {3: 6}


@pytest.mark.parametrize(
    ("errors", "discards", "oversize", "read"),
    [
        ("9", "0", "4", (5, 4)),
        ("1", "40", "40", (1, 40)),
        ("1", "0", "7,000", (1, None)),
        ("N/A", "0", "N/A", (None, None)),
    ],
)
def test_input_errors_are_split_into_damaged_and_oversize(errors, discards, oversize, read):
    row = {"STATE": "U", "RX_ERR": errors, "RX_DRP": discards, "RX_OVR": oversize}
    port = PLATFORM.health({"portstat": json.dumps({"Ethernet0": row})})["Ethernet0"]
    assert (port.fcs_errors, port.oversize) == read


def test_the_facts_of_real_outputs_hold(shared):
    folder = shared / "corpus/sonic"
    facts = YAML(typ="safe").load((folder / "FACTS.yaml").read_text())["counters"]

    def read(name, port="Ethernet0"):
        fact = facts.pop(f"counters/{name}")
        row = {key: text.replace(",", "") for key, text in (fact.get("row") or fact["UC3"]).items()}
        found = PLATFORM.health({"saved": (folder / "counters" / name).read_text()})
        return found.get(port), {key: int(text) if text.isdecimal() else text for key, text in row.items()}

    port, row = read("pfc-counters.txt")
    assert port.pauses_received == {n: row[f"PFC{n}"] for n in range(8)}
    assert list(port.pauses_sent.values()) == [1210, *range(211, 218)]
    port, row = read("queue-counters.txt")
    assert (port.tx_bytes[3], port.drops[3], len(port.drops)) == (row["Counter/bytes"], row["Drop/pkts"], 8)
    port, row = read("queue-counters-port.json", "Ethernet8")
    assert (port.tx_bytes[3], port.drops[3], port.marks) == (row["totalbytes"], row["droppacket"], None)
    port, row = read("queue-wredcounters-port.txt", "Ethernet8")
    assert (port.marks[3], port.drops) == (row["EcnMarked/pkts"], None)
    port, row = read("pg-drop.txt")
    assert port == Counters(ingress_drops={n: row[f"PG{n}"] for n in range(8)})
    port, row = read("pg-watermark-headroom.txt")
    assert port == Counters(headroom_peak={n: row[f"PG{n}"] for n in range(8)})
    assert read("pfcwd-stats.txt")[0] == Counters(storms=1, stalled=(3,))
    port, row = read("interfaces-counters.txt")
    assert port == Counters(up=False, packets=row["RX_OK"] + row["TX_OK"], fcs_errors=row["RX_ERR"])
    port, row = read("pfcwd-config.txt")
    assert port == Counters(watchdog_detect=row["DETECTION TIME"] * 10**6)
    outputs = {
        name: (shared / "corpus/sonic/counters" / name).read_text()
        for name in ("pg-drop.txt", "headroom-pool-watermark.txt")
    }
    assert PLATFORM.health(outputs)["Ethernet0"].headroom_pool_peak == read("headroom-pool-watermark.txt")[1]["Bytes"]
    assert not facts
