import pytest

from tests.drift.configs import write
from tests.forms.ways import HARMLESS, REFUSED, wrapped
from tests.support import BASE, MIXED, cli
from tests.verify.test_benchmark import nccl

SWAPPED = (
    ("swp1", "gpu6", "eth0"),
    ("swp2", "gpu5", "eth0"),
    ("swp33", "spine1", "Ethernet1/3"),
    ("swp34", "spine2", "et-0/0/2"),
)
LLDP = "".join(
    f"Interface:    {port}, via: LLDP, RID: 1\n  Chassis:\n    SysName:      {peer}\n  Port:\n    PortID:       {far}\n"
    for port, peer, far in SWAPPED
)


def benchmark(folder, saved):
    return cli("verify", "benchmark", BASE, write(folder, {"run.log": saved}) / "run.log", "--format", "json")


def cabling(folder, saved):
    write(folder, {"leaf3.txt": saved})
    return cli("verify", "cabling", MIXED, "--configs", folder, "--limit", "leaf3", "--format", "json")


@pytest.mark.parametrize("way", ["web page", "terminal's stamps", "cat -n", "less"])
def test_a_slow_run_and_a_swap_are_found_however_they_were_saved(tmp_path, way):
    (slow,) = benchmark(tmp_path, HARMLESS[way](nccl(60))).json["findings"]
    assert "60.0 GB/s" in slow["message"]
    (swap,) = cabling(tmp_path, HARMLESS[way](LLDP)).json["findings"]
    assert swap["fix"].startswith("Swap the cables in leaf3 swp1 and leaf3 swp2")


def test_an_unreadable_output_is_not_called_absent(tmp_path):
    done = cabling(tmp_path, REFUSED["gzip"](LLDP))
    assert (done.code, "gzip" in done.said) == (3, True)


def test_a_wrapped_table_is_not_a_failed_run(tmp_path):
    done = benchmark(tmp_path, wrapped(nccl(95), 30))
    assert (done.code, "wrapped" in done.said) == (2, True)
