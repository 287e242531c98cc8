"""What the checks share: whose a saved output is, when too little was judged, and the formats."""

import json
import shutil

import pytest
from ruamel.yaml import YAML

from dlnet_cfg.cli import output
from dlnet_cfg.platforms import lldp
from dlnet_cfg.platforms.linux import mlxconfig, topo
from tests.support import BASE, cli
from tests.verify.hosts.outputs import host, matrix
from tests.verify.test_benchmark import nccl

INTENT = """\
version: 1
name: pod
policy:
  mode: lossy
  mtu: 9000
  classes: {roce: {role: rdma, dscp: 26, priority: 3}, cnp: {role: cnp, dscp: 48, priority: 6}}
switches:
  leaf1: {role: leaf, platform: eos}
hosts:
  gpu1: {nic: connectx-7, rails: [net1, net2]}
  gpu2: {nic: connectx-7, rails: [net1]}
links:
  - {a: "leaf1:Ethernet[1-2]", b: "gpu1:net[1-2]", speed: 400G}
  - {a: "leaf1:Ethernet3", b: "gpu2:net1", speed: 400G}
"""
LLDP = "Port  Neighbor Device ID  Neighbor Port ID  TTL\n"
RIGHT = LLDP + "Et1  gpu1  net1  120\nEt2  gpu1  net2  120\nEt3  gpu2  net1  120\n"
CARD = """\
Device type:    ConnectX7
Device:         14:00.0

Configurations:              Default     Current     Next Boot
*       LLDP_NB_DCBX_P1      False(0)    False(0)    True(1)
*       LLDP_NB_DCBX_P2      False(0)    True(1)     False(0)
*       CNP_DSCP_P1          48          4           4
        CNP_DSCP_P2          48          48          48
"""


@pytest.fixture
def verify(tmp_path):
    def run(check, limit, *folders, options=()):
        (tmp_path / "pod.yaml").write_text(INTENT)
        roots = [tmp_path / f"saved{at}" for at in range(len(folders))]
        for root, files in zip(roots, folders, strict=True):
            shutil.rmtree(root, ignore_errors=True)
            for name, text in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
        more = ["--interval", "10s"] * (len(folders) - 1) + list(options)
        return cli(
            "verify", check, tmp_path / "pod.yaml", "--configs", *roots, "--limit", limit, "--format", "json", *more
        )

    return run


def told(done):
    return done.code, [(each["rule"], *each["ports"][:1]) for each in done.json["findings"]]


@pytest.mark.parametrize(
    ("file", "port"),
    [("gpu1/ethtool_net2.txt", "gpu1:net2"), ("gpu1/net2/S.txt", "gpu1:net2"), ("gpu2.txt", "gpu2:net1")],
)
@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("NIC statistics:\n  rx_crc_errors_phy: {}\n", "link-marginal"),
        (
            "/sys/class/infiniband/mlx5_0/ports/1/hw_counters/np_cnp_sent:0\n"
            "/sys/class/infiniband/mlx5_0/ports/1/hw_counters/np_ecn_marked_roce_packets:{}\n",
            "nic-cc-disabled",
        ),
    ],
)
def test_an_output_that_names_no_port_is_its_files_or_the_only_one(verify, file, port, text, rule):
    assert told(verify("links", file[:4], {file: text.format(0)}, {file: text.format(9000)})) == (1, [(rule, port)])


def test_cabling_places_such_an_output_too(verify):
    assert told(verify("cabling", "gpu2", {"gpu2/state": "Link detected: no\n"}))[0] == 1


def test_an_output_that_could_be_any_ports_blames_none(verify):
    def files(count):
        counters = f"/sys/class/infiniband/mlx5_0/ports/1/hw_counters/roce_adp_retrans:{count}\n"
        return {"gpu1/net2.txt": "Link detected: yes\n", "gpu1/S.txt": f"rx_crc_errors_phy: {count}\n" + counters}

    assert told(verify("links", "gpu1", files(0), files(9000))) == (0, [])


def test_a_strangers_output_in_a_log_is_not_the_last_devices(verify):
    log = f"leaf1#show lldp neighbors\n{RIGHT}oob1#show lldp neighbors\n{LLDP}Et9  gpu2  net7  120\n"
    assert told(verify("cabling", "leaf1", {"session.log": log})) == (0, [])
    assert told(verify("cabling", "leaf1", {"leaf1.txt": f"rack7-tor#show lldp neighbors\n{RIGHT}"})) == (0, [])


@pytest.mark.parametrize(
    ("check", "limit", "files"),
    [
        ("cabling", "leaf1", {"leaf1": LLDP + "Et3  gpu2  net1  120\n"}),
        ("links", "gpu2", {"gpu2": "NIC statistics:\n  rx_crc_errors_phy: 9000\n"}),
        ("hosts", "gpu2", {"gpu2": "driver: mlx5_core\nversion: 24.10-1.1.4\n"}),
        ("hosts", "gpu1", {"gpu1": matrix("PIX SYS", "SYS PIX")}),
    ],
)
def test_too_little_is_a_pass_in_no_format(verify, tmp_path, check, limit, files):
    done = verify(check, limit, files, options=("--output", f"junit={tmp_path / 'junit.xml'}"))
    assert (told(done), done.json["conclusive"]) == ((3, [("verify-inconclusive",)]), False)
    assert "<failure" in (tmp_path / "junit.xml").read_text()


def test_firmware_settings_are_the_current_ones_of_each_port(verify):
    files = {
        f"gpu1/ethtool_i_net{n}": f"driver: mlx5_core\nversion: 24.10\nbus-info: 0000:14:00.{n - 1}\n" for n in (1, 2)
    }
    assert told(verify("hosts", "gpu1", files | {"gpu1/mlxconfig": CARD})) == (
        0,
        [("dcbx-overrides-static", "gpu1:net2"), ("cnp-not-prioritised", "gpu1:net1")],
    )
    assert verify("hosts", "gpu1", files | {"gpu1/mlxconfig": CARD.replace("14:00", "15:00")}).code == 3


def test_real_firmware_settings_are_read_to_their_facts(shared):
    folder = shared / "corpus/nic"
    facts = YAML(typ="safe").load(folder / "FACTS.yaml")
    for name, owns in (("mlxconfig_e_query_cx4lx.txt", False), ("mlxconfig_query_cx7_filtered.txt", None)):
        (card,) = mlxconfig.read((folder / name).read_text())
        assert facts[name]["values"].items() <= card.values.items()
        assert (card.running, card.owns_dcbx(1)) == ("Current" in facts[name]["columns"], owns)


def test_a_matrix_that_lost_a_tab_is_read():
    whole = matrix("PIX NODE SYS", "SYS NODE PIX")
    assert topo.read(whole.replace("NODE\t", "NODE")) == topo.read(whole)


def test_the_end_of_a_description_is_no_neighbours_name():
    heading = "Local Interface    Parent Interface    Chassis Id          Port info          System Name\n"
    rows = ("Port 1", "to the first spine of pod a leaf1", "eth0               gpu1")
    text = heading + "".join(f"et-0/0/1           -                   02:00:00:00:00:01   {row}\n" for row in rows)
    assert [each.device for each in lldp.read(text)] == ["leaf1", "gpu1"]


@pytest.mark.parametrize(
    ("check", "rule"),
    [
        ("cabling", "link-miswired"),
        ("links", "link-slow"),
        ("hosts", "roce-mtu-downgraded"),
        ("benchmark", "benchmark-slow"),
    ],
)
def test_every_check_reports_in_every_format(tmp_path, check, rule):
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/leaf1").write_text(LLDP + "Et1/1  gpu2  eth0  120\n")
    (tmp_path / "saved/gpu1").write_text(
        "".join(host(mtu=1024).values()) + "$ ethtool eth0\nSettings for eth0:\n Speed: 100000Mb/s\n"
    )
    (tmp_path / "run.log").write_text(nccl(50))
    source = [tmp_path / "run.log"] if check == "benchmark" else ["--configs", tmp_path / "saved"]
    formats = {*output.FINDING_FORMATS, "text", "json", "html"}
    cli("verify", check, BASE, *source, *(f"--output={name}={tmp_path / name}" for name in formats))
    assert [name for name in formats if rule not in (tmp_path / name).read_text()] == []
    assert json.loads((tmp_path / "json").read_text())["conclusive"]


def test_a_nic_that_has_no_dcbx_is_not_judged_by_that_alone(tmp_path):
    (tmp_path / "pod.yaml").write_text(INTENT.replace("connectx-7", "pollara"))
    (tmp_path / "gpu1").write_text(matrix("PIX SYS", "SYS PIX"))
    assert cli("verify", "hosts", tmp_path / "pod.yaml", "--configs", tmp_path, "--limit", "gpu1").code == 3
