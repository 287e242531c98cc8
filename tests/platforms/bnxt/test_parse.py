import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.counters import Counters
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.values import Duplex, Lane, Trust
from dlnet_cfg.platforms.bnxt import PLATFORM, counters, udev
from dlnet_cfg.platforms.linux.counters import Raw
from tests.platforms.bnxt.hosts import Wish, written
from tests.support import cli

REPORT = """\
IEEE 8021QAZ ETS Configuration TLV:
    PRIO_MAP: 0:0 1:0 2:0 3:0 4:0 5:1 6:2 7:0
    TC Bandwidth: 20% 80% 0%
    TSA_MAP: 0:ets 1:ets 2:strict
IEEE 8021QAZ PFC TLV:
    PFC enabled: 5
IEEE 8021QAZ APP TLV:
    APP#0:
    Priority: 6
    Sel: 5
    DSCP: 49

    APP#1:
    Priority: 5
    Sel: 5
    DSCP: 59

TC Rate Limit: 100% 40% 100% 0% 0% 0% 0% 0%
"""
CC = "/sys/kernel/config/bnxt_re/bnxt_re0/ports/1/cc"


def read(text):
    (settings,) = PLATFORM.parse({"qos.txt": text}).settings.values()
    return settings


def test_a_pasted_report_with_its_origins():
    text = f"root@gpu1:~# niccli -i 1 get_qos\n{REPORT}root@gpu1:~# ".replace("\n", "\r\n")
    assert platforms.detect(text) is PLATFORM
    reading = PLATFORM.parse({"qos.txt": text})
    held, origins = reading.settings["nic"], reading.origins["nic"]
    assert (held[keys.DSCP[59]], held[keys.QUEUE[1].share], held[keys.PFC[5]]) == (Lane(5, 1), 80, Duplex.ON)
    assert (held[keys.CNP_DSCP], held[keys.CNP_PRIORITY], held[keys.SHAPED]) == (49, 6, {1})
    assert [origins[key].line for key in (keys.PFC[5], keys.DSCP[59], keys.QUEUE[1].share)] == [7, 14, 4]
    assert keys.DSCP[0] in held.assumed


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (REPORT[: REPORT.index("    APP#1")], keys.DSCP[59]),
        (REPORT.replace("DSCP: 49", "DSCP: 49\n    Mask: 7"), keys.DSCP[49]),
        (REPORT.replace("DSCP: 49", "DSCP: 99"), keys.TRUST),
        (REPORT.replace("DSCP: 49", "DSCP: 59"), keys.DSCP[59]),
        (REPORT.replace("enabled: 5", "enabled: 0x20"), keys.PFC[5]),
        (REPORT.replace("1:ets", "1:cbs"), keys.QUEUE[1].share),
        (REPORT + REPORT, keys.PFC[5]),
    ],
)
def test_what_is_cut_short_strange_or_ambiguous_is_unknown(text, key):
    assert key in read(text).unknown


def test_a_saved_error_is_no_config():
    with pytest.raises(InputError, match="no output of a NIC's tools"):
        read("niccli: command not found\n")


@pytest.mark.parametrize("apps", ["dscp-prio AF31:3 CS6:7 ", '{"dscp_prio":[[26,3],[48,7]]}'])
def test_dcb_beside_the_drivers_name(apps):
    ets = "tc-bw 0:50 1:50 2:0 3:0 4:0 5:0 6:0 7:0\nprio-tc 0:0 1:0 2:0 3:1 4:0 5:0 6:0 7:2\ntc-tsa 0:ets 1:ets"
    ets += "".join(f" {tc}:strict" for tc in range(2, 8))
    text = f"$ ethtool -i eth0\ndriver: bnxt_en\n$ dcb app show dev eth0\n{apps}\n$ dcb ets show dev eth0\n{ets}\n"
    assert platforms.detect(text) is PLATFORM
    assert (read(text)[keys.DSCP[26]], read(text)[keys.CNP_DSCP]) == (Lane(3, 1), 48)


def test_show_picks_the_family_from_all_of_a_folders_files(tmp_path):
    (tmp_path / "a-eth0.txt").write_text(
        "$ dcb pfc show dev eth0\nprio-pfc 0:off 1:off 2:off 3:on 4:off 5:off 6:off 7:off\n"
    )
    assert "mlx5" in cli("show", tmp_path).out
    (tmp_path / "b-eth0.txt").write_text("$ ethtool -i eth0\ndriver: bnxt_en\n")
    assert "bnxt" in cli("show", tmp_path).out


def test_the_udev_rule_is_assumed_off_where_it_was_not_saved():
    assert read(REPORT)[udev.OVERWRITES] is False
    assert udev.OVERWRITES in read(REPORT).assumed


def test_the_nic_is_believed_over_the_drivers_copy():
    files = f"{CC}/ecn_enable:0x1\n{CC}/ecn_marking:0x1\n{CC}/rtt:0x26\n"
    assert (read(files)[keys.DCQCN[3]], read(files)[keys.dcqcn_raw("rtt")]) == (Duplex.ON, 38)
    assert read(f"{files}{CC}/apply:ecn status\t\t: Disabled\n")[keys.DCQCN[3]] is Duplex.OFF


def test_it_recognises_its_own_file_of_the_corpus_and_no_other(shared):
    files = [file for file in (shared / "corpus").glob("*/*") if file.is_file() and file.name != "FACTS.yaml"]
    ours = [file.name for file in files if PLATFORM.recognises(file.read_text(errors="replace"))]
    assert ours == ["niccli_qos_thor2.txt"]


def test_broadcoms_defaults_are_an_intent_and_a_lost_pfc_line_is_found(shared, tmp_path):
    sample = (shared / "corpus/nic/niccli_qos_thor2.txt").read_text()
    policy = "{mtu: keep, classes: {roce: {share: 50%}, other: {share: 50%}}}"
    wanted, held = Wish(tmp_path, policy).port.owned(), read(sample)
    shown = wanted.keys() & held.values.keys()
    assert {keys.TRUST, keys.CNP_DSCP, keys.QUEUE[2].strict, *keys.DSCP, *keys.PFC} <= shown
    assert all(wanted[key] == held[key] for key in shown)
    assert held[keys.TRUST] is Trust.DSCP

    (tmp_path / "saved/gpu1").mkdir(parents=True)
    (tmp_path / "saved/gpu1/qos.txt").write_text(sample.replace("enabled: 3", "enabled: none"))
    arguments = (written(tmp_path, policy), "--configs", tmp_path / "saved", "--format", "json")
    assert [change["setting"] for change in cli("diff", *arguments).json["devices"]["gpu1"]["changes"]] == ["pfc"]
    assert any(
        each["severity"] == "error" and "gpu1" in each["devices"] for each in cli("lint", *arguments).json["findings"]
    )


def test_discards_are_charged_to_the_priorities_of_their_queue():
    values = {"tx_bytes_pri0": 5, "tx_bytes_pri3": 900, "tx_bytes_cos0": 900, "tx_bytes_cos4": 5}
    values |= {"rx_discard_packets_cos0": 2, "rx_discard_packets_cos4": 70}
    assert counters.tally(Raw(Counters(), values)).drops == {0: 70, 3: 2}
    assert counters.tally(Raw(Counters(), {"rx_discard_packets_cos0": 2})).drops is None
