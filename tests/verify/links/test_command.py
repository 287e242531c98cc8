"""Saved outputs, and the options that go with them."""

import json

import pytest

from tests.support import BASE, cli

STATISTICS = """\
NIC statistics:
     rx_crc_errors_phy: {errors}
     tx_prio3_bytes: {sent}
     tx_vport_rdma_unicast_bytes: {sent}
"""


def folder(root, name, errors=70_000, sent=0):
    (root / name / "gpu1").mkdir(parents=True)
    text = "".join(
        f"ops@gpu1:~$ ethtool -S {port}\n{STATISTICS.format(errors=count, sent=sent)}"
        for port, count in (("eth0", 70_000), ("eth1", errors))
    )
    (root / name / "gpu1/terminal.log").write_text(text)
    return root / name


def links(*more):
    return cli("verify", "links", BASE, "--limit", "gpu1", *more)


@pytest.fixture
def before(tmp_path):
    return folder(tmp_path, "before")


def test_two_folders_give_rates(tmp_path, before):
    done = links("--configs", before, folder(tmp_path, "after", 70_600, 10**12), "--interval", "1m")
    assert done.code == 1
    assert "1 gpu1:eth1 leaf2:Ethernet1/1 10 0 -" in done.said
    assert "gpu1:eth1 counts 10 FCS errors/s" in done.said
    assert "2 links over 60s: 1 error" in done.said


def test_one_folder_holds_no_total_against_a_port(before):
    done = links("--configs", before)
    assert (done.code, "one sample gives no rates" in done.said, "0 of 2 links" in done.said) == (3, True, True)


def test_folders_in_the_wrong_order_are_not_judged(tmp_path, before):
    done = links("--configs", folder(tmp_path, "after", 70_600, 10**12), "--configs", before, "--interval", "1m")
    assert (done.code, "in the wrong order" in done.said) == (3, True)


def test_a_device_without_outputs_is_unreachable(before):
    done = cli("verify", "links", BASE, "--configs", before, "--format", "json")
    assert (done.code, done.json["devices"]["leaf1"]["status"]) == (3, "unreachable")


def test_only_a_healthy_run_becomes_a_baseline(tmp_path, before):
    usual = tmp_path / "usual.json"
    options = ("--interval", "1m", "--save-baseline", usual)
    idle = links("--configs", before, before, *options)
    assert (idle.code, "no load was seen" in idle.err, json.loads(usual.read_text())["version"]) == (0, True, 1)
    kept = usual.read_text()
    faulty = links("--configs", before, folder(tmp_path, "after", 70_600), *options)
    assert (faulty.code, "was not written" in faulty.err, usual.read_text()) == (1, True, kept)


def test_a_baseline_replaces_no_other_file(tmp_path, before):
    (tmp_path / "notes").write_text("mine")
    done = links("--configs", before, "--save-baseline", tmp_path / "notes")
    assert (done.code, (tmp_path / "notes").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--configs A A", "need the time between them"),
        ("--configs A A A --interval 5s", "at most two"),
        ("--configs A --interval 5s", "--interval has no effect"),
        ("--configs A --save A", "--save has no effect"),
        ("--configs A A --interval 0s", "above zero"),
        ("--configs A A --interval 5", "with its unit"),
        ("--configs A --baseline A/none.json", "does not exist"),
        ("--configs A --save-baseline A/none/usual.json", "does not exist"),
        ("--configs A/none", "cannot read the folder"),
    ],
)
def test_bad_usage(before, options, cause):
    done = links(*(word.replace("A", str(before)) for word in options.split()))
    assert (done.code, cause in done.said) == (2, True), done.said


def test_a_folder_of_version_1_still_opens(tmp_path):
    rounds = []
    for name, at, errors in (("first", 0.5, 7), ("second", 4.5, 207)):
        (tmp_path / name / "gpu1").mkdir(parents=True)
        (tmp_path / name / "gpu1/01-ethtool-S-eth0.txt").write_text(STATISTICS.format(errors=errors, sent=0))
        rounds.append({"taken": {"gpu1": {"at": at, "commands": ["ethtool -S eth0"]}}, "unread": {"gpu2": "refused"}})
    (tmp_path / "samples.json").write_text(json.dumps({"version": 1, "kind": "link samples", "rounds": rounds}))
    done = links("--configs", tmp_path, "--limit", "gpu2")
    assert "gpu1:eth0 counts 50 FCS errors/s" in done.said
    assert "unreachable: gpu2: refused" in done.said
    (tmp_path / "second/gpu1/01-ethtool-S-eth0.txt").unlink()
    assert links("--configs", tmp_path).code == 3
