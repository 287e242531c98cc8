import pytest

from dlnet_cfg import lab, platforms
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms import lldp
from dlnet_cfg.transport.access import load_access
from dlnet_cfg.verify import outputs
from tests.support import Site, cli, until

pytestmark = pytest.mark.slow

INTENT = """\
version: 1
name: pod
policy: {mode: lossy, mtu: 1500, classes: {roce: {role: rdma, dscp: 26, priority: 3}}}
switches:
  leaf1: {role: leaf, platform: eos}
hosts:
  gpu[1-2]: {nic: connectx-7, rails: [eth0, eth1], ports: {"stor[0-1]": {nic: bluefield-3, bond: bond0, vlan: 30}}}
  gpu[3-4]: {nic: thor2, rails: [eth0, eth1]}
  gpu[5-6]: {nic: pollara, rails: [eth0, eth1]}
links:
  - {a: "leaf1:Ethernet[1-12]", b: "gpu[1-6]:eth[0-1]", speed: 400G}
  - {a: "leaf1:Ethernet[13-16]", b: "gpu[1-2]:stor[0-1]", speed: 200G, network: storage}
"""
PAIRS = ("gpu[1-2]", "gpu[3-4]", "gpu[5-6]")
SHARE = "ip address flush dev eth1; ip address add 10.0.9.9/16 dev eth1"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    base = tmp_path_factory.mktemp("base") / "pod.yaml"
    base.write_text(INTENT)
    with Site(tmp_path_factory.mktemp("site"), base) as site:
        yield site


def verify(site, *more):
    return cli("verify", "hosts", site.intent, "--format", "json", *(more or ("--access", site.access)))


def test_a_healthy_lab_is_silent_and_unchanged_and_its_saved_outputs_read_alike(site):
    before = site.snapshot(), site.writes()
    done = verify(site, "--access", site.access, "--save", site.folder / "saved")
    assert (done.code, done.json["findings"], done.json["not_checked"]) == (0, [], [])
    assert (site.snapshot(), site.writes()) == before
    assert verify(site, "--configs", site.folder / "saved").json == done.json


def test_every_family_shows_its_links_health_and_lldp_where_it_has_it(site):
    hosts = [load_fabric(site.intent).devices[name] for name in ("gpu1", "gpu3", "gpu5")]
    read = outputs.live(hosts, load_access(site.access), 3, lambda _, driver: (driver.probe(), driver.neighbours()))
    for host, far_port in zip(hosts, (["Ethernet2"], ["Ethernet6"], []), strict=True):
        capture, neighbours = read.results[host.name]
        health = platforms.of(host).health(capture)
        assert health.keys() == host.ports.keys()
        port = health["eth1"]
        assert (port.up, port.speed, port.fcs_errors, port.light[0].low_alarm) == (True, 400 * 10**9, 0, -9.9)
        assert None not in (port.cnps_sent, port.marks_received, port.rdma_tx_bytes, port.pauses_sent)
        assert [each.labels[0] for each in neighbours if each.port == "eth1"] == far_port


def test_lldp_follows_swapped_cables(site):
    lab.swap(site.lab, "gpu1:eth0", "gpu1:eth1")
    try:
        until(lambda: "Ethernet2" in lab.execute(site.lab, "gpu1", "lldpctl eth0"))
    finally:
        lab.swap(site.lab, "gpu1:eth0", "gpu1:eth1")
    until(
        lambda: [each.labels for each in lldp.read(lab.execute(site.lab, "gpu1", "lldpctl eth0"))] == [("Ethernet1",)]
    )


@pytest.mark.parametrize(
    ("host", "script", "rule"),
    [
        ("gpu2", "echo none > /etc/lab/eth1.gpu", "nic-far-from-gpu"),
        ("gpu4", "echo 1 > /etc/lab/eth0.gpu; echo 0 > /etc/lab/eth1.gpu", "gpu-nic-map-differs"),
        ("gpu5", "echo '16GT/s x8' > /etc/lab/eth0.pcie", "pcie-link-degraded"),
        ("gpu3", "setpci -s c1:01.0 ECAP_ACS+0x6.w=001d", "pcie-acs-enabled"),
        ("gpu3", "echo 232.0.155.5 > /etc/lab/eth0.firmware", "nic-firmware-differs"),
        ("gpu6", "echo 25.03.1.001 > /etc/lab/eth0.driver", "nic-driver-differs"),
        ("gpu1", "ip link set eth0 mtu 9000", "host-mtu-mismatch"),
        ("gpu5", "ip address flush dev eth0", "wrong-gid-or-roce-version"),
        ("gpu1", "mlnx_qos -i eth0 --dcbx fw", "dcbx-overrides-static"),
        ("gpu4", "systemd-run --unit lldpad sleep 600", "dcbx-overrides-static"),
        ("gpu2", SHARE, "multi-nic-arp-flux"),
        ("gpu2", f"{SHARE}; sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2", None),
        (
            "gpu2",
            f"{SHARE}; echo 1 > /proc/sys/net/ipv4/conf/all/arp_filter; ip rule add from 10.0.0.0/16 table 9",
            None,
        ),
        ("gpu3", "setpci -s c1:01.0 ECAP_ACS+0x6.w=001d; echo kvm > /etc/lab/hypervisor", None),
    ],
)
def test_a_spoilt_host_is_named(site, host, script, rule):
    site.edit(host, f"mkdir -p /etc/lab; {script}")
    try:
        findings = verify(site, "--access", site.access, "--limit", PAIRS[(int(host[-1]) - 1) // 2]).json["findings"]
    finally:
        site.edit(host, "rm -r /etc/lab")
        assert cli("lab", "reboot", host, "--dir", site.lab).code == 0
    assert [(each["rule"], each["devices"]) for each in findings] == ([(rule, [host])] if rule else [])
