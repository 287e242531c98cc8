import subprocess
import sys
from ipaddress import IPv4Interface
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlnet_cfg import platforms
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms import templates
from dlnet_cfg.platforms.inventory import Affinity, Arp, Distance, Lanes, Unknown, Version
from dlnet_cfg.platforms.linux import devices, pci, topo, verbs
from dlnet_cfg.platforms.linux.addresses import Addressing
from dlnet_cfg.platforms.linux.capture import split
from tests.support import MIXED
from tests.verify.hosts.outputs import host, lspci, matrix

MLX5 = platforms.get("mlx5")
NIC = "0000:14:00.0"


@pytest.fixture(scope="module")
def device():
    return load_fabric(MIXED).devices["gpu1"]


@pytest.mark.parametrize(
    "form",
    [
        str,
        lambda text: text.replace("GPU0", "\x1b[4mGPU0", 1).replace("ID\n", "ID\x1b[0m\n", 1),
        lambda text: text.replace("GPU0", "[4mGPU0", 1),
        lambda text: text.expandtabs(),
        lambda text: text.partition("NIC Legend")[0].replace("NIC", "mlx5_").replace("SYS", "SOC"),
        lambda text: f"me@gpu1:~$ nvidia-smi topo -m\n{text}me@gpu1:~$ ".replace("\n", "\r\n"),
    ],
)
def test_every_form_of_the_matrix_reads_alike(form):
    (output,) = (each for each in split({"topo": form(matrix("PIX SYS", "SYS PXB"))}) if each.text)
    near, switches, far = Distance.ONE_BRIDGE, Distance.BRIDGES, Distance.SOCKETS
    assert topo.read(output.text) == (
        {"mlx5_0": {"GPU0": near, "GPU1": far}, "mlx5_1": {"GPU0": far, "GPU1": switches}},
        {"GPU0": Affinity("0-31", 0), "GPU1": Affinity("0-31", 1)},
    )


def test_a_matrix_that_is_cut_short_or_doubled_is_not_read():
    text = matrix("PIX SYS", "SYS PIX")
    assert topo.read(text[: text.index("\nGPU1") + 12]) is None
    assert topo.read(text + text) is None


def test_acs_counts_only_on_the_switch_ports_between_gpu_and_nic():
    assert pci.Tree([lspci(acs={"00:01.0", "11:02.0"})]).redirecting(NIC) == ()
    assert pci.Tree([lspci(acs={"11:00.0", "11:01.0"})]).redirecting(NIC) == ("0000:11:00.0", "0000:11:01.0")


def test_a_nics_links_are_its_own_and_its_switchs_uplink():
    own, uplink = pci.Tree([lspci(nic="16GT/s (downgraded), Width x8 (downgraded)")]).links(NIC)
    assert own == (NIC, Lanes(16, 8), Lanes(32, 16), Lanes(32, 16))
    assert uplink.address == "0000:10:00.0"


def test_lspci_without_root_or_without_the_bridges_is_unknown():
    denied = pci.Tree(["14:00.0 Ethernet controller: Mellanox\n\tCapabilities: <access denied>\n"])
    assert "root" in denied.links(NIC).reason
    assert "root" in denied.redirecting(NIC).reason
    alone = pci.Tree([lspci()[lspci().index("14:00.0") :]])
    assert alone.links(NIC)[0].slot is None
    assert isinstance(alone.redirecting(NIC), Unknown)


def test_gids_from_ibv_devinfo_and_none_from_a_filtered_table():
    rows = ["GID[  0]:\t\tfe80::1, IB/RoCE v1", "GID[  3]:\t\t::ffff:10.0.0.1, RoCE v2"]
    table = verbs.gids("hca_id:\tmlx5_0\n\t" + "\n\t".join(rows))["mlx5_0"]
    assert [(index, gid.roce_version) for index, gid in table.items()] == [(0, 1), (3, 2)]
    assert verbs.gids(f"hca_id:\tmlx5_0\n\t{rows[1]}") == {}


@pytest.mark.parametrize(
    "text",
    [
        "4: eth0.7@eth0: <UP> mtu 9000 state UP\n    link/ether 02:00:00:00:00:01\n    inet 10.0.0.1/24 scope global\n",
        "4: eth0.7    inet 10.0.0.1/24 brd 10.0.0.255 scope global eth0.7\\       valid_lft forever\n",
        "eth0.7@eth0      UP             10.0.0.1/24 fe80::1/64\n",
        '[{"ifname":"eth0.7","addr_info":[{"local":"10.0.0.1","prefixlen":24},{"local":"fe80::1","prefixlen":64}]}]',
    ],
)
def test_every_form_of_ip_address_and_the_larger_sysctl(text):
    sysctls = "".join(f"net.ipv4.conf.all.{name} = 1\nnet.ipv4.conf.eth0/7.{name} = 2\n" for name in Arp._fields)
    found = Addressing([text, sysctls.replace("filter = 2", "filter = 0")]).interface("eth0.7")
    assert (found.addresses, found.arp) == ((IPv4Interface("10.0.0.1/24"),), Arp(2, 2, 1, 1))


WHOLE = "".join(host().values())


@given(st.integers(0, len(WHOLE)), st.integers(0, 40), st.text("0129:/.x \t\n[{$", max_size=6))
def test_damaged_outputs_never_crash_a_reader(device, at, length, noise):
    capture = {"log": WHOLE[:at] + noise + WHOLE[at + length :]}
    assert MLX5.inventory(capture, device).nics.keys() == {"eth0"}
    assert all(counters.speed is None for counters in MLX5.health(capture).values())


def test_the_inspect_scripts_pass_shellcheck(tmp_path):
    for family in platforms.NIC_FAMILIES:
        script = templates.render("linux/inspect.sh.j2", family=family, ports=["eth0"], nccl_conf="/a", env_file="/b")
        (tmp_path / f"{family}.sh").write_text(script)
    command = [Path(sys.executable).with_name("shellcheck"), *tmp_path.iterdir()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.stdout, result.returncode) == ("", 0)


def sample(shared, file):
    return (shared / "corpus/nic" / file).read_text()


def test_the_real_matrices(shared):
    small = topo.read(sample(shared, "nvidia_smi_topo_1gpu_10nic.txt"))
    assert small.nics == {f"mlx5_{n}": {"GPU0": Distance.NUMA_NODE} for n in range(10)}
    assert small.gpus == {"GPU0": Affinity("0,2,4,6,8,10", 0)}
    large = topo.read(sample(shared, "nvidia_smi_topo_8gpu_gpu_rows.txt"))
    beside = [nic for gpu in large.gpus for nic, row in large.nics.items() if row[gpu] is Distance.ONE_BRIDGE]
    assert beside == [f"NIC{n}" for n in range(8, 0, -1)]
    assert (len(large.nics), set(large.nics["NIC0"].values())) == (9, {Distance.SOCKETS})
    assert [each.numa_node for each in large.gpus.values()] == [0, 0, 0, 0, 1, 1, 1, 1]


def test_the_real_gid_table(shared):
    text = sample(shared, "show_gids_mlx5.txt")
    table = verbs.gids(text)["mlx5_0"]
    assert [gid.roce_version for gid in table.values()] == [1, 2, 1, 2]
    assert (str(table[3].address.ipv4_mapped), table[3].interface) == ("10.10.10.1", "ens64f0np0")
    assert devices.by_port(split({"gids": text})) == {"ens64f0np0": "mlx5_0"}


def test_the_real_devinfo_and_driver_information(shared, device):
    capture = {file: sample(shared, file) for file in ("ibv_devinfo_mlx5.txt", "ethtool_i_mlx5.txt")}
    assert verbs.devinfo(capture["ibv_devinfo_mlx5.txt"]) == {"rocep3s0f0": ("16.29.1016", 4096, True)}
    nic = MLX5.inventory(capture | {"pci": lspci().replace("14:00.0", "03:00.0")}, device).nics["eth0"]
    assert (nic.firmware, nic.driver) == (Version("16.29.1016", "16"), Version("7.0.0-38-generic", "the kernel's"))
    assert (nic.active_mtu, nic.pcie[0].address) == (4096, "0000:03:00.0")
