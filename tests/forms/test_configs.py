"""The files in saved/ are what the lab printed after a push of the mixed intent."""

import re
from functools import cache
from pathlib import Path

import pytest

from dlnet_cfg import platforms
from dlnet_cfg.drift import saved
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.finding import InputError
from tests.drift.configs import nic, write
from tests.forms.ways import HARMLESS, REFUSED, WRAPPED_UP, as_bytes, each_line, wrapped
from tests.support import MIXED, cli

SAVED = Path(__file__).parent / "saved"
SWITCHES = {
    "leaf1.cfg": "eos",
    "spine1.cfg": "nxos",
    "spine2.conf": "junos",
    "spine2.set": "junos",
    "leaf2.json": "sonic",
    "leaf3.yaml": "cumulus",
    "leaf3.txt": "cumulus",
}
FILES = SWITCHES | {"gpu1.txt": "mlx5", "gpu3.txt": "bnxt", "gpu5.txt": "ionic"}


def text_of(name):
    return (SAVED / name).read_text()


def parsed(name, path):
    return platforms.get(FILES[name]).parse(saved.capture(path))


@cache
def clean(name):
    return parsed(name, SAVED / name)


@pytest.fixture
def read(tmp_path):
    def run(name, data):
        (tmp_path / name).write_bytes(as_bytes(data))
        return parsed(name, tmp_path / name)

    return run


def mtu_lines(reading):
    return [origins.get(keys.MTU).line for origins in reading.origins.values() if origins.get(keys.MTU)]


@pytest.mark.parametrize("name", FILES)
def test_what_terminals_and_editors_add_changes_no_setting_and_no_line(read, name):
    assert 9000 in [held.values.get(keys.MTU) for held in clean(name).settings.values()]
    for way, save in HARMLESS.items():
        reading = read(name, save(text_of(name)))
        assert reading.settings == clean(name).settings, way
        assert mtu_lines(reading) == mtu_lines(clean(name)), way


@pytest.mark.parametrize(("cause", "save"), (REFUSED | WRAPPED_UP).items())
def test_every_command_names_the_cause_and_none_passes(tmp_path, cause, save):
    write(tmp_path, {"leaf1.cfg": save(text_of("leaf1.cfg")), "gpu1/qos.txt": save(nic())})
    shown, linted = cli("show", tmp_path / "leaf1.cfg"), cli("lint", "--configs", tmp_path)
    assert (shown.code, linted.code) == (2, 3)
    assert cause in shown.said
    assert cause in linted.said
    devices = cli("diff", MIXED, "--configs", tmp_path, "--limit", "leaf1,gpu1", "--format", "json").json["devices"]
    assert [cause in device["error"] for device in devices.values()] == [True, True]


@pytest.mark.parametrize("name", SWITCHES)
def test_a_log_from_before_and_after_a_change_is_not_read_as_either(read, name):
    text, prompt = text_of(name), "admin@switch> show configuration\n"
    assert read(name, (prompt + text) * 2).settings == clean(name).settings
    with pytest.raises(InputError, match="a second configuration"):
        read(name, prompt + text + prompt + re.sub("9000|9014", "1514", text))


@pytest.mark.parametrize(
    "opening", ["leaf1#sh start\n! Command: show startup-config", "leaf1#show run | include hostname|Ethernet|mtu"]
)
def test_the_saved_config_or_a_filtered_one_may_follow_in_a_log(read, opening):
    rest = "\nhostname leaf1\ninterface Ethernet1/1\n   mtu 1500\nend\n"
    assert read("leaf1.cfg", text_of("leaf1.cfg") + opening + rest).settings == clean("leaf1.cfg").settings


@pytest.mark.parametrize("name", ["leaf1.cfg", "spine1.cfg"])
def test_log_messages_are_passed_over(read, name):
    message = "2026 Mar  1 10:00:00 box %ETHPORT-5-IF_UP: Interface Ethernet1/9 is up\n"
    text = each_line(lambda number, line: message * (number % 5 == 0) + line)(text_of(name))
    assert read(name, text).settings == clean(name).settings


@pytest.mark.parametrize("name", SWITCHES)
def test_a_message_round_a_config_is_passed_over(read, name):
    text = f"Hi,\n\nhere it is:\n\n```text\n{text_of(name)}```\n\nThanks,\nAnn\n"
    assert read(name, text).settings == clean(name).settings


@pytest.mark.parametrize("name", ["leaf1.cfg", "spine1.cfg", "spine2.conf"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_lost_indentation(read, name, gap):
    text = each_line(lambda _, line: line.strip() + gap)(text_of(name))
    assert read(name, text).settings == clean(name).settings


def test_a_script_that_quotes_a_ports_commands_is_no_wrapped_line(read):
    script = "event-handler RESET\n   action bash\n      no switchport\n      EOF\n!\n"
    text = text_of("leaf1.cfg").replace("ip routing\n", script + "ip routing\n")
    assert read("leaf1.cfg", text).settings == clean("leaf1.cfg").settings


def test_a_hosts_value_that_the_terminal_has_wrapped_is_refused(read):
    with pytest.raises(InputError, match="wrapped"):
        read("gpu3.txt", re.sub("(?m)^(.{80})(?=.)", r"\1\n", text_of("gpu3.txt")))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("leaf1.cfg", "max-mark-probability 10", "max-mark-probability 1\n0"),
        ("leaf1.cfg", "description to gpu1 eth0", "description to\ngpu1 eth0"),
        ("spine1.cfg", " weight 0 ecn", "\nweight 0 ecn"),
        ("spine1.cfg", "description to leaf1 Ethernet33/1", "description to\nleaf1 Ethernet33/1"),
        ("leaf3.txt", "max-threshold 2097152", "max-threshold 2097\n152"),
    ],
)
def test_a_wrapped_line_is_refused_where_it_breaks(read, name, old, new):
    text = text_of(name).replace(old, new)
    with pytest.raises(InputError, match="wrapped") as caught:
        read(name, text)
    assert text.splitlines()[caught.value.findings[0].origin.line - 1] == new.split("\n")[1]


@pytest.mark.parametrize("name", ["leaf1.cfg", "spine1.cfg", "spine2.conf", "spine2.set", "leaf3.txt"])
def test_a_config_that_mail_has_wrapped_is_refused(read, name):
    with pytest.raises(InputError, match="wrapped"):
        read(name, wrapped(text_of(name)))


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("spine2.set", "set class-of-service interfaces", "set routing-options"),
        ("leaf3.yaml", "      traffic-pool:", "      hostname:"),
        ("leaf3.txt", "nv set qos pfc-watchdog", "nv set system hostname"),
    ],
)
def test_an_export_cut_where_the_lost_lines_could_matter_is_refused(read, name, first, last):
    text = text_of(name)
    ends = [end.end() for end in re.compile("\n").finditer(text, text.index(first), text.index(last))]
    assert len(ends) > 5
    for end in ends:
        with pytest.raises(InputError, match="cut short"):
            read(name, text[:end])


@pytest.mark.parametrize(("name", "rest"), [("spine2.set", "set routing-options"), ("leaf3.yaml", "    router:")])
def test_a_prompt_shows_that_a_short_export_is_whole(read, name, rest):
    text = text_of(name).partition(rest)[0] + ("admin@spine2> " if "spine" in name else "cumulus@leaf3:~$ ")
    assert read(name, text).settings.keys() == clean(name).settings.keys()


def test_a_damaged_bundle_in_a_hosts_output_is_no_crash(tmp_path):
    text = "# dlnet-cfg collect 1\n# family mlx5\n$ mlnx_qos -i eth0 -a\n" + nic()
    text += "$ base64 ./usr/local/sbin/DLNET-roce\nIyEvY\n# dlnet-cfg collected\n"
    done = cli("show", write(tmp_path, {"gpu1.txt": text}) / "gpu1.txt")
    assert (done.code, "damaged" in done.said) == (2, True)
