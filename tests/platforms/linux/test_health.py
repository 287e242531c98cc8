import json

import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric.counters import Counters, Light
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.linux import health, module

MLX5, BNXT, IONIC = map(platforms.get, ("mlx5", "bnxt", "ionic"))
PAUSES = "NIC statistics:\n     rx_prio3_pause: 5\n     tx_prio3_pause: 2\n     rx_prio3_pause_duration: 90\n"
PAUSED = Counters(pause_frames=7, pauses_sent={3: 2}, pauses_received={3: 5})
LINKS = (
    "link mlx5_1/1 state ACTIVE physical_state LINK_UP netdev north\n"
    "link mlx5_10/1 state DOWN physical_state DISABLED netdev south\n"
)
MODULE = """\
\tIdentifier                                : 0x11 (QSFP28)
\tTransmit avg optical power (Channel 1)    : 1.0000 mW / 0.00 dBm
\tTransmit avg optical power (Channel 2)    : 1.0000 mW / 0.00 dBm
\tTransmit avg optical power (Channel 3)    : 0.0000 mW / -inf dBm
\tRcvr signal avg optical power(Channel 1)  : 0.5012 mW / -3.00 dBm
\tRcvr signal avg optical power(Channel 2)  : 0.0000 mW / -inf dBm
\tRcvr signal avg optical power(Channel 3)  : 0.0000 mW / -inf dBm
\tLaser rx power low alarm   (Chan 2)       : On
\tLaser output power high alarm threshold   : 0.0000 mW / -inf dBm
\tLaser output power low alarm threshold    : 0.0000 mW / -inf dBm
\tLaser rx power high alarm threshold       : 3.1623 mW / 5.00 dBm
\tLaser rx power low alarm threshold        : 0.0501 mW / -13.00 dBm
\tLaser rx power high warning threshold     : 1.9953 mW / 3.00 dBm
\tLaser rx power low warning threshold      : 0.1000 mW / -10.00 dBm
"""


@pytest.mark.parametrize(
    ("capture", "port"),
    [
        ({"gpu1/stats.txt": PAUSES}, "nic"),
        ({"gpu1/ethtool_-S_ens3f0np0.txt": PAUSES}, "ens3f0np0"),
        ({"gpu1/eth4/stats": PAUSES.replace("\n", "\r\n")}, "eth4"),
        ({"log": f"root@gpu1:~# ethtool -S north | grep pause\n{PAUSES}root@gpu1:~# "}, "north"),
    ],
)
def test_a_saved_output_finds_its_port_and_what_is_absent_is_not_zero(capture, port):
    assert MLX5.health(capture) == {port: PAUSED}


@pytest.mark.parametrize(
    "capture", [{"a.txt": PAUSES, "b.txt": PAUSES}, {"loop.txt": PAUSES * 2}, {"notes.txt": "[{ half\nlink a/1"}]
)
def test_counters_that_could_be_any_ports_are_given_to_none(capture):
    assert MLX5.health(capture) == {}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a", "link mlx5_10/1 np_cnp_sent 4 rp_cnp_handled 6\n"),
        ("a", "link mlx5_10/1 \n    np_cnp_sent 4 \n    rp_cnp_handled 6 \n"),
        ("a", json.dumps([{"ifname": "mlx5_10", "port": 1, "np_cnp_sent": 4, "rp_cnp_handled": 6}])),
        ("a", "/sys/class/infiniband/mlx5_10/ports/1/hw_counters/np_cnp_sent:4\nlink mlx5_10/1 rp_cnp_handled 6"),
        ("hw_counters_mlx5_10.txt", "np_cnp_sent:4\nrp_cnp_handled:6\n"),
    ],
)
def test_rdma_counters_reach_the_port_of_their_device(file, text):
    found = MLX5.health({file: text, "links": LINKS})
    assert found == {"north": Counters(up=True), "south": Counters(up=False, cnps_sent=4, cnps_handled=6)}


def test_speed_state_and_fec_come_from_ethtool_or_sysfs():
    text = (
        "$ ethtool eth0\nSettings for eth0:\n\tSpeed: 200000Mb/s\n\tLink detected: yes\n"
        "$ ethtool -I --show-fec eth0\nFEC parameters for eth0:\nStatistics:\n  uncorrectable_blocks: 9\n"
        "$ cat /sys/class/net/eth1/operstate\ndown\n"
        "$ grep -H . /sys/class/net/eth1/*\n/sys/class/net/eth1/speed:-1\n/sys/class/net/eth1/carrier_changes:6\n"
    )
    assert IONIC.health({"log": text}) == {
        "eth0": Counters(up=True, speed=200 * 10**9, fec_uncorrectable=9),
        "eth1": Counters(up=False, link_downs=3),
    }


def test_a_dark_lane_is_kept_and_an_unused_lane_and_empty_thresholds_are_not():
    limits = (-13.0, -10.0, 3.0, 5.0)
    assert module.light(MODULE) == (
        Light("rx", 1, -3.0, *limits),
        Light("rx", 2, -40.0, *limits),
        Light("tx", 1, 0.0),
        Light("tx", 2, 0.0),
    )


def test_copper_has_no_light_and_a_module_without_monitoring_shows_none():
    assert module.light("\tTransmitter technology                    : 0xa0 (Copper cable unequalized)\n") == ()
    assert module.light("\tIdentifier                                : 0x11 (QSFP28)\n") is None


def test_a_pollara_counts_pauses_for_the_whole_port():
    text = "  frames_rx_pripause: 3\n  frames_tx_pripause: 4\nlink ionic_0/1 resp_rx_outouf_seq 2\n"
    expected = Counters(pause_frames=7, pauses_sent={-1: 4}, pauses_received={-1: 3}, sequence_errors=2)
    assert IONIC.health({"eth0.txt": text}) == {"eth0": expected}


def test_a_thor2_queues_bytes_are_counted_once_and_older_names_are_known():
    text = "tx_bytes_pri0: 70\ntx_bytes_pri1: 70\ntx_bytes_pri3: 900\ntx_cnp_pkts: 5\nto_retransmits: 1\n"
    assert BNXT.health({"eth0.txt": text}) == {"eth0": Counters(tx_bytes={0: 70, 3: 900}, cnps_sent=5, retransmits=1)}


def corpus(shared, *files):
    return {file: (shared / "corpus/nic" / file).read_text() for file in files}


def test_the_real_connectx_counters(shared):
    capture = corpus(shared, "ethtool_S_mlx5_prio.txt", "hw_counters_mlx5.txt")
    found = MLX5.health(capture)["nic"]
    assert (found.pauses_received, found.pauses_sent, found.tx_bytes[3]) == ({3: 696}, {3: 26}, 124422973040)
    assert (found.pause_frames, found.retransmits, found.sequence_errors, found.cnps_sent) == (722, 230, 2, None)
    values = health.read(capture)["nic"].values
    assert (len(values), values["rx_prio3_pause_duration"], values["lifespan"]) == (17 + 25, 608, 10)


def test_the_real_rdma_links_and_statistics(shared):
    capture = corpus(shared, "rdma_statistic_ionic_mlx5.json")
    assert (len(health.read(capture)), len(IONIC.health(capture)), len(MLX5.health(capture))) == (12, 8, 4)
    found = IONIC.health(capture | corpus(shared, "rdma_link_ionic.json"))
    assert found.keys() == {*(f"benic{n}p1" for n in (5, 6, 7, 8)), *(f"ionic_{n}" for n in (4, 5, 6, 7))}
    zero = ("packets", "retransmits", "sequence_errors", "marks_received", "cnps_sent", "cnps_handled", "rdma_tx_bytes")
    assert found["benic8p1"] == Counters(up=True, **dict.fromkeys(zero, 0))


def test_the_real_lldp_neighbour(shared):
    (found,) = lldp.read(*corpus(shared, "lldpcli_neighbors_cumulus_dcbx.txt").values())
    assert (found.port, found.device, found.labels[0]) == ("net1", "switch-a", "swp4s1")
