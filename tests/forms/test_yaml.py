import pytest

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.transport.access import load_access
from tests.forms.ways import HARMLESS, REFUSED, as_bytes, each_line
from tests.support import SMALL, intent

POD = SMALL.read_text()
ACCESS = 'version: 1\ndefaults:\n  user: netops\ndevices:\n  - match: "gpu*"\n    port: 2222\n'


@pytest.fixture
def file(tmp_path):
    def save(data):
        (tmp_path / "file.yaml").write_bytes(as_bytes(data))
        return tmp_path / "file.yaml"

    return save


def meaning(path):
    fabric = load_fabric(path)
    cables = [(str(port), str(port.peer), port.cable.speed, port.cable.length) for port in fabric.ports]
    return cables, [fabric.settings_of(device) for device in fabric.devices.values()]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\u200b\n"),
        ("\n", "\t\r\n"),
        ("\npolicy:", "\n\t# a note\n\t\n\ufeffpolicy:"),
        (": ", ":\u202f"),
        ("connectx-7", "ConnectX\u20117"),
        ("watchdog", "watch\xaddog"),
        ("400G", "400GbE"),
        ("400G", "400 Gbps"),
        ("400G", "400 Gigabit"),
        ("256KiB", "262.144 kbytes"),
        ("200ms", "0.2s"),
        ("dscp: 26", "dscp: 0x1a"),
        ("dscp: 26", "dscp: 026"),
        ("pfc: true", "pfc: On"),
    ],
)
def test_an_intent_means_the_same(file, old, new):
    assert old in POD
    assert meaning(file(POD.replace(old, new))) == meaning(SMALL)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("256KiB", "150Kb", "bits or bytes"),
        ("dscp: 48", "dscp: 000011", "in decimal: 3"),
        ("  - {", "  \u2013 {", "word processor"),
        (':eth0"', ":eth0\u201d", "curly quotes"),
        ("mtu: 9000", "mtu = 9000", "`=`"),
        ("mtu: 9000", "mtu:9000", "no space"),
        ("mtu: 9000", "mtu: 9000# jumbo", "space before the #"),
        ("mtu: 9000", "mtu: {{ mtu }}", "template"),
        ("name: demo", "name: pod: a", "needs quotes"),
    ],
)
def test_a_slip_is_named_on_its_line(file, old, new, cause):
    with pytest.raises(InputError) as caught:
        load_fabric(file(POD.replace(old, new, 1)))
    first = caught.value.findings[0]
    assert cause in f"{first.message} {first.fix}"
    assert first.origin.line == POD[: POD.index(old)].count("\n") + 1


@pytest.mark.parametrize(("cause", "save"), [*REFUSED.items(), ("e-mail", HARMLESS["quoted"])])
def test_a_file_that_is_not_yaml_is_told_what_it_is(file, cause, save):
    for load, text in ((load_fabric, POD), (load_access, ACCESS)):
        with pytest.raises(InputError, match=cause):
            load(file(save(text)))


def test_line_numbers_are_named(file):
    with pytest.raises(InputError, match="line number"):
        load_fabric(file(each_line(lambda number, line: f"{number:4}  {line}")(POD)))


@pytest.mark.parametrize(("old", "new"), [("netops", "netops\u200b"), ("gpu*", "gpu\u200b*"), ("gpu*", "GPU*")])
def test_an_access_file_means_the_same(file, old, new):
    login = load_access(file(ACCESS.replace(old, new))).login("gpu1")
    assert (login.user, login.port) == ("netops", 2222)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"gpu*"', "gpu1, gpu2", "one name or pattern"),
        ("netops", "${USER}", "a user's name"),
        ("netops", "netops# ours", "a user's name"),
        ("port: 2222", "address: gpu1:2222", "not an address"),
        ("port: 2222", 'key_file: "keys\\fabric"', "control character"),
    ],
)
def test_an_access_value_that_could_never_work_is_refused(file, old, new, cause):
    with pytest.raises(InputError, match=cause):
        load_access(file(ACCESS.replace(old, new)))


@pytest.mark.parametrize(
    ("change", "included"),
    [
        ("switches: {leaf2: {managed: false}}", "leaf[1-2]"),
        ("switches: {leaf2: null}", "leaf[1-2]"),
        ("hosts: {gpu2: {managed: false}}", "gpu[1-2]"),
    ],
)
def test_changing_part_of_an_included_range_is_told_what_to_write(tmp_path, change, included):
    with pytest.raises(InputError) as caught:
        load_fabric(intent(tmp_path, change, SMALL))
    (finding,) = caught.value.findings
    assert f"`{included}: null`" in finding.fix
    assert (finding.origin.line, finding.related[0].origin.file) == (2, str(tmp_path / "base.yaml"))


def test_doing_as_it_says_works(tmp_path):
    change = """
    switches:
      leaf[1-2]: null
      leaf1: {role: leaf, platform: eos}
      leaf2: {role: leaf, managed: false}
    """
    devices = load_fabric(intent(tmp_path, change, SMALL)).devices
    assert (devices["leaf1"].managed, devices["leaf2"].managed) == (True, False)
