import json
import shutil
import subprocess
from pathlib import Path
from statistics import median_high

import pytest
from ruamel.yaml import YAML

from dlnet_cfg.verify.benchmark.files import runs_in
from tests.support import BASE, COMMAND, ROOT, cli, intent

GIB = 1 << 30
VERSION_1 = Path(__file__).with_name("benchmark-baseline-1.json")
HEADING = "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong"


def nccl(busbw, hosts=("gpu1", "gpu2"), local=2, largest=GIB, test="all_reduce", wrong=0, named=True):
    """A run whose rate climbs to `busbw` at 1 GiB."""
    ranks = len(hosts) * local
    factor = (2 if test == "all_reduce" else 1) * (ranks - 1) / ranks
    rows = [f"# Collective test starting: {test}_perf"] if named else []
    rows += [f"# nThread 1 nGpus 1 minBytes 1024 maxBytes {largest} step: 2(factor)", "# Using devices"]
    rows += [f"#  Rank {n} Group 0 Pid 1{n} on {hosts[n // local]} device 0 [0000:1b:00] GPU" for n in range(ranks)]
    rows.append(HEADING)
    for size in (1 << power for power in range(10, largest.bit_length())):
        rate = busbw * min(1, size / GIB) ** 0.3
        half = f"{size / (rate / factor) / 1e3:.1f} {rate / factor:.2f} {rate:.2f} {wrong}"
        rows.append(f"  {size} {size // 4} float {'none' if test == 'alltoall' else 'sum'} -1 {half} {half}")
    return "\n".join([*rows, "# Out of bounds values : 0 OK", "# Avg bus bandwidth : 1.0", ""])


def perftest(average, unit="Gb", size=65536, header=" Mtu : 4096[B]", both=False):
    return (
        f"  RDMA_Write {'Bidirectional ' * both}BW Test\n Number of qps : 1\n{header}\n"
        f" #bytes  #iterations  BW peak[{unit}/sec]  BW average[{unit}/sec]  MsgRate[Mpps]\n"
        f"Conflicting CPU frequency values detected\n {size}  5000  0.00  {average}\t\t0.5\n"
    )


def osu(title, column, figure):
    return f"# OSU MPI {title} Test v7.4\n# Size  {column}\n1  2.50\n4194304  {figure}\n"


@pytest.fixture
def verify(tmp_path):
    def run(*texts, base=BASE, options=(), **named):
        files = {f"run{at}.log": text for at, text in enumerate(texts)} | named
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return cli("verify", "benchmark", base, *(tmp_path / name for name in files), "--format", "json", *options)

    return run


def told(done):
    return done.code, [(each["rule"], each["severity"]) for each in done.json["findings"]]


SLOW, VOID = (1, [("benchmark-slow", "error")]), (3, [("benchmark-inconclusive", "warning")])


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        (nccl(95), 98.04),
        (nccl(95, local=8), 98.04),
        (nccl(47, local=1), 49.02),
        (nccl(70, test="alltoall"), 73.53),
        (perftest(390), 49.02),
        (perftest(46000, "MiB"), 49.02),
        (perftest(770, both=True), 98.04),
        (osu("Bandwidth", "Bandwidth (MB/s)", 48000), 49.02),
        (osu("Bi-Directional Bandwidth", "Bandwidth (MB/s)", 96000), 98.04),
    ],
)
def test_a_sound_run_passes_against_its_bound(verify, text, bound):
    done = verify(text)
    assert told(done) == (0, [])
    assert done.json["runs"][0]["bound"] / 1e9 == pytest.approx(bound, abs=0.01)


def test_eight_rails_allow_392_gigabytes(verify):
    done = verify(nccl(274, ("gpu001", "gpu002"), 8), base=ROOT / "intent/1024-gpus.yaml")
    assert told(done) == SLOW
    assert (
        "274.0 GB/s at 1GiB, 70% of the 392.1 GB/s that 8 x 400G a host allows" in done.json["findings"][0]["message"]
    )


def test_a_smaller_mtu_lowers_the_bound(verify, tmp_path):
    done = verify(nccl(90), base=intent(tmp_path, "policy: {mtu: 1500}"))
    assert done.json["runs"][0]["bound"] == pytest.approx(100e9 * 1024 / 1106)


def test_thin_uplinks_lower_the_bound_only_of_runs_that_cross_them(verify, tmp_path):
    policy = BASE.read_text().partition("requirements:")[0]
    (tmp_path / "thin.yaml").write_text(
        f"""{policy}
switches:
  spine1: {{role: spine, platform: eos}}
  leaf[1-2]: {{role: leaf, platform: eos}}
hosts:
  gpu[1-4]: {{nic: connectx-7, rails: [eth0, eth1]}}
links:
  - {{a: "leaf[1-2]:Ethernet[1-4]/1", b: "gpu[1-4]:eth[0-1]", speed: 400G}}
  - {{a: "leaf[1-2]:Ethernet33/1", b: "spine1:Ethernet[1-2]/1", speed: 400G}}
"""
    )
    done = verify(nccl(95), nccl(47, ("gpu1", "gpu3")), base=tmp_path / "thin.yaml")
    assert told(done) == (0, [])
    assert [round(run["bound"] / 1e9) for run in done.json["runs"]] == [98, 49]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (nccl(400, ("gpu1",), 8), "one host"),
        (nccl(95, largest=8 << 20), "too small"),
        (nccl(700), "faster than"),
        (perftest(20, size=256), "too small"),
        (perftest(390, header="Link type : IB"), "InfiniBand"),
        (perftest(390, header=" GID: 00:01\n GID: 00:01"), "one NIC port"),
        (osu("Allreduce Latency", "Avg Latency(us)", 1500), "latency"),
    ],
)
def test_a_run_that_proves_nothing_is_no_pass(verify, text, reason):
    done = verify(text)
    assert told(done) == VOID
    assert reason in done.json["findings"][0]["message"]


@pytest.mark.parametrize(
    "text",
    [
        nccl(95, wrong=2),
        nccl(95).partition("\n  4194304 ")[0],
        nccl(95).partition(HEADING)[0],
        nccl(95).partition(HEADING)[0] + nccl(95),
        nccl(95) + "gpu2: Test NCCL failure common.cu:1\n",
        perftest(390).partition(" #bytes")[0] + perftest(390),
        perftest(390) + " Completion with error at client\n",
        "Couldn't connect to gpu3:18515\n" + perftest(390),
        osu("Bandwidth", "Bandwidth (MB/s)", 48000) + "srun: error: gpu2: task 1: Killed\n",
    ],
)
def test_a_run_that_is_wrong_or_hangs_fails(verify, text):
    assert told(verify(text)) == (1, [("benchmark-failed", "error")])


@pytest.mark.parametrize("prefix", ["", " 0: ", "[1,0]<stdout>:", "2026-01-02T03:04:05.678Z "])
def test_launchers_prefixes_and_log_lines_change_nothing(prefix):
    for text in (nccl(95), perftest(390), osu("Bandwidth", "Bandwidth (MB/s)", 48000)):
        noisy = "".join(f"{prefix}{line}\n{prefix}gpu1:7:7 [0] NCCL INFO 1 2 3\n" for line in text.splitlines())
        (plain,), (run,) = runs_in(text, "a"), runs_in(noisy, "a")
        assert (run.kind, run.failure, run.largest.rate) == (plain.kind, None, plain.largest.rate)
        assert run.rows.keys() == plain.rows.keys()


@pytest.mark.parametrize("test", ["all_reduce", "reduce_scatter"])
def test_an_unnamed_collective_is_told_by_its_figures(test):
    assert runs_in(nccl(95, test=test, named=False), "a")[0].test == test


@pytest.mark.parametrize(("cells", "test"), [("sum -1", "sendrecv"), ("none 0", "broadcast"), ("sum 0", "reduce")])
def test_so_is_one_whose_two_bandwidths_are_equal(cells, test):
    table = f"{HEADING}\n {GIB} 1 float {cells} 26843 40.00 40.00 0 26843 40.00 40.00 0\n"
    assert runs_in(nccl(1, named=False).partition(HEADING)[0] + table, "a")[0].test == test


def test_a_barrier_has_a_result(verify):
    done = verify("# OSU MPI Barrier Latency Test v7.1\n# Avg Latency(us)\n  4.91\n")
    assert (told(done), done.json["runs"][0]["microseconds"]) == (VOID, 4.91)


def test_peers_name_the_host_that_the_slow_runs_share(verify):
    pairs = [(f"gpu{a}", f"gpu{b}") for a in range(1, 5) for b in range(a + 1, 5)]
    done = verify("".join(nccl(82 if "gpu3" in pair else 96, pair) for pair in pairs))
    assert told(done) == (0, [("benchmark-outlier", "warning")])
    assert done.json["findings"][0]["devices"] == ["gpu3"]


def test_a_files_name_gives_the_hosts_that_its_output_lacks(verify):
    done = verify(**{"gpu1-gpu2.txt": perftest(390), "gpu2_gpu3": perftest(391), "gpu3 to gpu4": perftest(200)})
    assert told(done) == (1, [("benchmark-outlier", "error")])
    assert done.json["findings"][0]["devices"] == ["gpu4"]


def test_runs_that_a_parallel_shell_mixed_are_told_apart(verify):
    texts = {"gpu1": perftest(390), "gpu2": perftest(100), "gpu3": perftest(391) + "Completion with error at client"}
    labelled = ([f"{host}: {line}\n" for line in text.split("\n")] for host, text in texts.items())
    found = verify("".join(map("".join, zip(*labelled, strict=True)))).json["findings"]
    assert [(each["rule"], each["devices"]) for each in found] == [
        ("benchmark-failed", ["gpu3"]),
        ("benchmark-outlier", ["gpu2"]),
    ]


def test_an_endless_run_is_judged_by_its_median(verify):
    assert told(verify(perftest(100) + " 65536 5000 0.00 101 0.5\n 65536 5000 0.00 390 0.5\n")) == SLOW


@pytest.mark.parametrize("rates", [(390, 380), (350, 390, 370), (390, 360, 360, 380), (350, 360, 370, 380, 390)])
def test_a_run_is_no_peer_of_its_own(verify, rates):
    expected = [rate / median_high(rates[:at] + rates[at + 1 :]) for at, rate in enumerate(rates)]
    assert [run["of_peers"] for run in verify(*map(perftest, rates)).json["runs"]] == pytest.approx(expected)


def test_a_run_with_no_bound_does_not_pass_by_being_repeated(verify):
    assert verify(nccl(1, test="sendrecv") * 2).code == 3
    assert verify(nccl(40, test="sendrecv"), nccl(40, ("gpu3", "gpu4"), test="sendrecv")).code == 0


def test_a_storage_host_sets_no_bound_for_unknown_hosts(verify, tmp_path):
    text = """\
    hosts: {nas1: {nic: connectx-6, ports: {eth0: {}}}}
    links: [{a: "leaf1:Ethernet9/1", b: "nas1:eth0", speed: 100G, network: storage}]
    """
    assert told(verify(nccl(30, ("worker-0", "worker-1")), base=intent(tmp_path, text))) == SLOW


def test_a_run_outside_the_roce_class_or_mtu_is_said(verify):
    done = verify(perftest(360, header=" Mtu : 1024[B]\n Data ex. method : rdma_cm \tTOS : 26"))
    assert told(done) == (0, [("roce-mtu-downgraded", "warning"), ("roce-dscp-not-lossless", "warning")])
    assert told(verify(perftest(390, header=" TOS : 106"))) == (0, [])


def test_a_baseline_catches_what_the_bound_lets_through(verify, tmp_path):
    file = tmp_path / "baseline.json"
    latency = [osu("Allreduce Latency", "Avg Latency(us)", figure) for figure in (1500, 2000)]
    assert verify(nccl(50), options=("--save-baseline", file)).code == 1
    assert not file.exists()
    assert verify(nccl(97), latency[0], options=("--save-baseline", file)).code == 0
    assert told(verify(nccl(93), latency[0], options=("--baseline", file))) == (0, [])
    for text in (nccl(82), latency[1]):
        assert told(verify(text, options=("--baseline", file))) == (1, [("benchmark-regressed", "error")])
    assert verify(nccl(82), options=("--baseline", file, "--tolerance", "20%")).code == 0
    gaps = verify(perftest(390), options=("--baseline", file)).json["not_checked"]
    assert "benchmark-regressed" in [each["rule"] for each in gaps]

    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": 2}))
    assert told(verify(nccl(97), options=("--baseline", file))) == (2, [("invalid-baseline", "error")])


def test_a_baseline_of_version_1_opens_and_each_check_refuses_the_others(verify, tmp_path):
    assert told(verify(nccl(82), options=("--baseline", VERSION_1))) == (1, [("benchmark-regressed", "error")])
    of_links = Path(shutil.copy(VERSION_1.parent / "links/baseline-1.json", tmp_path))
    assert "but the link baseline of `verify links`" in verify(nccl(97), options=("--baseline", of_links)).said
    assert "but the benchmark baseline" in cli("verify", "links", BASE, "--baseline", VERSION_1).said
    kept = of_links.read_text()
    assert (verify(nccl(97), options=("--save-baseline", of_links)).code, of_links.read_text()) == (2, kept)


def test_a_file_with_no_run_is_bad_input(verify):
    assert told(verify(nccl(95), "mpirun: command not found\n")) == (2, [("invalid-benchmark", "error")])


def test_it_gates_a_pipe():
    command = [*COMMAND, "verify", "benchmark", BASE, "-", "--min-efficiency", "95%"]
    done = subprocess.run(command, input=nccl(90), text=True, capture_output=True)
    assert (done.returncode, "benchmark-slow" in done.stdout) == (1, True)


def test_real_outputs_are_read_to_their_facts(shared):
    folder = shared / "corpus/nic"
    facts = YAML(typ="safe").load(folder / "FACTS.yaml")

    def read(name):
        (run,) = runs_in((folder / name).read_text(), name)
        assert run.failure is None
        return run, facts[name]

    for name in ("nccl_allreduce_2node_h200.txt", "nccl_allreduce_old_format.txt"):
        run, fact = read(name)
        assert (run.test, len(run.ranks), run.size) == ("all_reduce", fact["ranks"], fact["largest_size"])
        assert run.largest.rate == pytest.approx(fact["largest_out_of_place"]["busbw"] * 1e9)
        assert run.largest.microseconds == fact["largest_out_of_place"]["time_us"]
        assert (len(run.hosts), len(run.rows)) == (fact.get("hosts", 1), fact.get("rows", 33))
    run, fact = read("osu_allreduce_v7.txt")
    assert (run.settings["version"], len(run.rows)) == (fact["version"], fact["rows"])
    assert {size: run.rows[size].microseconds for size in fact["latency_us"]} == fact["latency_us"]
    run, fact = read("ib_write_bw_rdma_cm_tos.txt")
    assert run.settings == {key: fact[key] for key in ("device", "qps", "mtu", "gid_index", "tos")}
    assert {size: row.rate * 8 / 1e9 for size, row in run.rows.items()} == {
        row["bytes"]: pytest.approx(row["average"]) for row in fact["rows"]
    }
    run, fact = read("ib_write_bw_bidir_all_sizes.txt")
    assert (run.streams, len(run.rows), run.size) == (2, fact["rows"], fact["last_row"]["bytes"])
    assert run.largest.rate * 8 / 1e9 == pytest.approx(fact["last_row"]["average"])
