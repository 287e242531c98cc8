"""Load balancing and gNMI: what is read, what is refused, and whose server is left alone."""

import json

import pytest

from dlnet_cfg import platforms
from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.meaning import settle
from dlnet_cfg.fabric.settings import Settings
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.platforms.base import CannotChangeError, Disruption
from tests.support import cli

MODELS = {
    "eos": ("7060DX5-64S", "Ethernet{}/1"),
    "nxos": ("9364D-GX2A", "Ethernet1/{}"),
    "junos": ("QFX5240-64OD", "et-0/0/{}"),
    "sonic": ("Mellanox-SN4700-O32", "Ethernet{}"),
    "cumulus": ("SN5600", "swp{}"),
}
HOST, UPLINK, SPARE = 8, 16, 24
DLB = "ip hardware fib load-balance distribution dynamic\n"
ECMP_DLB = "set forwarding-options enhanced-hash-key ecmp-dlb"
GRPC = "set system services extension-service request-response grpc"
NXOS_DLB = "hardware profile dlb\n  dlb-interface Eth1/16 , Eth1/24\n"
ADAPTIVE = "nv set router adaptive-routing enable on\nnv set interface swp16 router adaptive-routing enable on\n"
FILES = {"server_crt": "/etc/sonic/telemetry/theirs.cer", "server_key": "/etc/sonic/telemetry/theirs.key"}
THEIR_SERVER = {
    "eos": "management api gnmi\n   transport grpc default\n      ssl profile theirs\n",
    "nxos": "feature grpc\ngrpc certificate theirs\n",
    "junos": f"{GRPC} ssl port 32767\n{GRPC} ssl local-certificate theirs\n",
    "sonic": {"GNMI": {"certs": FILES, "gnmi": {"port": "50051"}}},
    "cumulus": "nv set system gnmi-server state enabled\nnv set system gnmi-server certificate theirs\n",
}


def port(platform, number=UPLINK):
    return MODELS[platform][1].format(number)


def config(platform, more):
    """A switch with three ports in use."""
    names = [port(platform, number) for number in (HOST, UPLINK, SPARE)]
    if platform == "sonic":
        return json.dumps({"PORT": {name: {"lanes": "0", "admin_status": "up"} for name in names}, **(more or {})})
    start, each = {
        "eos": ("hostname leaf1\n", "interface {}\n   no switchport\n"),
        "nxos": ("hostname leaf1\n", "interface {}\n  no switchport\n"),
        "junos": ("set system host-name leaf1\n", "set interfaces {} unit 0 family inet address 192.0.2.0/31\n"),
        "cumulus": ("nv set system hostname leaf1\n", "nv set interface {} type swp\n"),
    }[platform]
    return start + "".join(map(each.format, names)) + more


class Leaf:
    """A switch with a port to a host and an uplink, whose intent owns nothing but what it is given."""

    def __init__(self, folder, platform, policy, entry="", more=""):
        (folder / "intent.yaml").write_text(f"""\
version: 1
name: pod
policy: {{classes: keep, link_pause: keep, {policy}}}
switches:
  leaf1: {{role: leaf, platform: {platform}, {entry if "model" in entry else f"model: {MODELS[platform][0]}, {entry}"}}}
hosts: {{gpu1: {{nic: connectx-7, rails: [eth0]}}}}
links:
  - {{a: "leaf1:{port(platform, HOST)}", b: "gpu1:eth0", speed: 400G}}
  - {{a: "leaf1:{port(platform)}", speed: 400G}}
{more}
""")
        self.fabric, self.platform = load_fabric(folder / "intent.yaml"), platforms.get(platform)
        self.device = self.fabric.devices["leaf1"]
        self.wanted = self.fabric.settings_of(self.device)
        self.refused = " ".join(each.message for each in self.fabric.limitations if each.rule == "unsupported-setting")

    def compiled(self):
        (text,) = self.platform.render(self.device, self.wanted).values()
        return text

    def change(self, more="", wanted=None):
        reading = self.platform.parse({"leaf1": config(self.platform.name, more)}, self.device)
        settled = {name: settle(each, reading.settings[name], None) for name, each in (wanted or self.wanted).items()}
        return self.platform.change(reading, self.device, settled, intended=self.wanted)


def held(platform, more):
    return platforms.get(platform).parse({"leaf1": config(platform, more)}).settings[port(platform)]


@pytest.mark.parametrize(
    ("platform", "more", "mode", "gap"),
    [
        *((platform, "", "ecmp", None) for platform in MODELS),
        ("eos", f"{DLB}{DLB[:-1]} flow-set-size 3\n", "flowlet", None),
        ("eos", f"{DLB}{DLB[:-1]} some other way\n", None, None),
        ("eos", f"{DLB}no {DLB}", "ecmp", None),
        ("nxos", f"{NXOS_DLB}  flowlet-aging 600\n", "flowlet", 600_000),
        ("nxos", f"{NXOS_DLB}  dlb-interface Eth1/1\n  mode per-packet\n", "per-packet", None),
        ("nxos", "hardware profile dlb\n  dlb-interface all\n", "flowlet", None),
        ("nxos", "hardware profile dlb\n  dlb-interface Eth1/1-8\n", "ecmp", None),
        ("nxos", f"{NXOS_DLB}  mode policy-driven per-packet\n", None, None),
        ("junos", f"{ECMP_DLB} flowlet\n", "flowlet", 256_000),
        ("junos", f"{ECMP_DLB} assigned-flow\n", "least-loaded", None),
        ("junos", f"{ECMP_DLB} per-packet\ndeactivate forwarding-options\n", "ecmp", None),
        ("junos", "set policy-options policy-statement p then load-balance per-packet\n", "ecmp", None),
        ("cumulus", ADAPTIVE, "per-packet", None),
        ("cumulus", ADAPTIVE.replace("enable on", "state enabled"), "per-packet", None),
        ("cumulus", ADAPTIVE.replace("enable on", "enable off", 1), "ecmp", None),
    ],
)
def test_how_a_switch_balances_is_read(platform, more, mode, gap):
    settings = held(platform, more)
    assert (settings.get(keys.LOAD_BALANCING), settings.get(keys.FLOWLET_GAP)) == (mode, gap)
    assert (keys.LOAD_BALANCING in settings.unknown) == (mode is None)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (
            "junos/leaf1_qfx5240-64od.conf",
            {"load_balancing": "flowlet", "flowlet_gap": 128_000, "telemetry.vrf": "mgmt_junos", "telemetry.tls": True},
        ),
        ("junos/compute-leaf1_qfx5120-48ym.conf", {"flowlet_gap": 50_000, "telemetry.certificate": "aos_grpc"}),
        ("junos/storage-spine1_qfx5220-32cd.conf", {"load_balancing": "ecmp", "telemetry.gnmi": False}),
        ("nxos/aipod_backend_leaf1.cfg", {"load_balancing": "ecmp", "telemetry.gnmi": True, "telemetry.port": 50051}),
        ("eos/amd_7388_roce.cfg", {"load_balancing": "ecmp", "telemetry.gnmi": False}),
        ("cumulus/era-2-8-5-200-core-01.yaml", {"load_balancing": "ecmp", "telemetry.gnmi": False}),
    ],
)
def test_real_configs(shared, file, expected):
    reading = platforms.get(file.partition("/")[0]).parse({file: (shared / "corpus" / file).read_text()})
    assert {expected.items() <= each.values.items() for each in reading.settings.values()} == {True}


@pytest.mark.parametrize(
    ("platform", "policy", "entry", "words"),
    [
        ("eos", "load_balancing: per-packet", "", "no source confirms"),
        ("eos", "load_balancing: flowlet", "model: 7280DR3-24", "deep buffers"),
        ("eos", "telemetry: {gnmi: true}", "release: 4.30.1F", "never opened without TLS"),
        ("eos", "telemetry: {port: 6030}", "", "none is asked for"),
        ("nxos", "load_balancing: flowlet", "release: 10.3(4a)", "from release 10.5"),
        ("nxos", "load_balancing: flowlet", "bundles: {port-channel1: Ethernet1/16}", "in a bundle"),
        ("nxos", "telemetry: {gnmi: true, vrf: blue}", "", "management and default only"),
        ("nxos", "telemetry: {gnmi: true, port: 443}", "", "from 1024"),
        ("junos", "telemetry: {gnmi: true}", "", "needs telemetry.certificate"),
        ("sonic", "telemetry: {gnmi: true, certificate: leaf}", "", "needs telemetry.client_ca"),
        ("sonic", "telemetry: {gnmi: true, certificate: leaf.cer, client_ca: ca}", "", "name of a .cer file"),
        ("cumulus", "load_balancing: flowlet", "", "no flowlets"),
        ("cumulus", "load_balancing: per-packet", "model: SN4700", "Spectrum-4"),
        ("cumulus", "load_balancing: per-packet", "bundles: {bond1: swp16}", "members of a bond"),
        ("cumulus", "telemetry: {gnmi: true}", "release: 5.12", "from release 5.13"),
        ("cumulus", "telemetry: {gnmi: true, vrf: mgmt}", "", "not written for Cumulus"),
    ],
)
def test_what_cannot_be_had_is_refused(tmp_path, platform, policy, entry, words):
    assert words in Leaf(tmp_path, platform, policy, entry).refused


@pytest.mark.parametrize("platform", MODELS)
def test_off_is_had_everywhere_and_changes_nothing_where_it_holds(tmp_path, platform):
    leaf = Leaf(tmp_path, platform, "load_balancing: ecmp, telemetry: {gnmi: false, port: 1}")
    assert not leaf.fabric.limitations
    assert not (change := leaf.change()).commands
    assert not change.after_reboot


@pytest.mark.parametrize(
    ("platform", "usual", "odd"),
    [
        ("eos", "load_balancing: ecmp", "load_balancing: flowlet"),
        ("junos", "load_balancing: flowlet", "load_balancing: per-packet"),
        *(
            (platform, "telemetry: {gnmi: true, certificate: leaf}", "telemetry: {certificate: other}")
            for platform in MODELS
        ),
    ],
)
def test_ports_of_one_switch_must_agree(tmp_path, platform, usual, odd):
    override = f"overrides: [{{match: {{ports: '{port(platform)}'}}, policy: {{{odd}}}}}]"
    assert "switch has one" in Leaf(tmp_path, platform, usual, more=override).refused


@pytest.mark.parametrize("value", ['"a\\nno ip routing"', '"a b"', '"a;b"', "../a", '"a\'"'])
def test_no_name_can_add_a_line(tmp_path, value):
    for key in ("certificate", "client_ca", "vrf"):
        (tmp_path / "intent.yaml").write_text(f"version: 1\nname: pod\npolicy: {{telemetry: {{{key}: {value}}}}}\n")
        assert "is not a valid name" in cli("lint", tmp_path / "intent.yaml").said


@pytest.mark.parametrize("platform", MODELS)
def test_a_server_of_anothers_is_used_as_it_is_and_never_replaced(tmp_path, platform):
    theirs = THEIR_SERVER[platform]
    assert not Leaf(tmp_path, platform, "telemetry: {gnmi: true, certificate: theirs}").change(theirs).commands
    with pytest.raises(CannotChangeError, match="telemetry: keep"):
        Leaf(tmp_path, platform, "telemetry: {gnmi: true, certificate: ours}").change(theirs)


@pytest.mark.parametrize("platform", ["eos", "nxos", "junos", "cumulus"])
def test_an_intent_does_not_stop_a_server_of_anothers(tmp_path, platform):
    with pytest.raises(CannotChangeError, match="stop"):
        Leaf(tmp_path, platform, "telemetry: {gnmi: false}").change(THEIR_SERVER[platform])


@pytest.mark.parametrize("platform", ["nxos", "junos", "cumulus"])
def test_an_undo_may_stop_the_server_that_its_push_started(tmp_path, platform):
    leaf = Leaf(tmp_path, platform, "")
    change = leaf.change(THEIR_SERVER[platform], {port(platform): Settings({keys.GNMI: False})})
    assert change.commands
    assert change.after.settings[port(platform)][keys.GNMI] is False


def test_a_server_without_tls_is_not_what_was_asked_for(tmp_path):
    with pytest.raises(CannotChangeError, match="never changed"):
        Leaf(tmp_path, "junos", "telemetry: {gnmi: true}").change(f"{GRPC} clear-text port 32767\n")
    leaf = Leaf(tmp_path, "eos", "telemetry: {gnmi: true, port: 6031}")
    change = leaf.change("management api gnmi\n   transport grpc default\n")
    assert "      ssl profile ARISTA_DEFAULT_SELF_SIGNED_PROFILE" in change.commands
    assert change.inverse == ("management api gnmi", "   no transport grpc DLNET", "   exit")
    assert (change.reaches, change.disruption) == ((), Disruption.HITLESS)


@pytest.mark.parametrize("platform", ["eos", "nxos", "junos"])
def test_a_certificate_must_be_on_the_switch(tmp_path, platform):
    with pytest.raises(CannotChangeError, match="install it first"):
        Leaf(tmp_path, platform, "telemetry: {gnmi: true, certificate: ours}").change()


def test_an_old_eos_is_not_trusted_to_have_a_certificate(tmp_path):
    with pytest.raises(CannotChangeError, match=r"4\.28\.3M is not known to have"):
        Leaf(tmp_path, "eos", "telemetry: {gnmi: true}").change("! device: leaf1 (DCS-7060DX5-64S, EOS-4.28.3M)\n")


@pytest.mark.parametrize(("platform", "more"), [("eos", ""), ("junos", ""), ("nxos", f"{NXOS_DLB}  mode per-packet\n")])
def test_balancing_reaches_the_other_ports(tmp_path, platform, more):
    change = Leaf(tmp_path, platform, "load_balancing: flowlet").change(more)
    assert (change.reaches, change.disruption) == ((port(platform, SPARE),), Disruption.BRIEF_LOSS)


@pytest.mark.parametrize(
    ("release", "disruption", "reaches"),
    [("5.12", Disruption.LINK_FLAP, ("swp24",)), ("5.13", Disruption.BRIEF_LOSS, ())],
)
def test_adaptive_routing_restarts_forwarding_on_older_releases(tmp_path, release, disruption, reaches):
    change = Leaf(tmp_path, "cumulus", "load_balancing: per-packet", f"release: {release}").change()
    assert (change.disruption, change.reaches) == (disruption, reaches)


def test_what_needs_a_reload_or_a_restart_is_compiled_and_not_pushed(tmp_path):
    leaf = Leaf(tmp_path, "nxos", "load_balancing: per-packet")
    assert "  dlb-interface Ethernet1/16\n  mode per-packet" in leaf.compiled()
    assert not (change := leaf.change()).commands
    assert "reload" in change.after_reboot[keys.LOAD_BALANCING]
    assert Leaf(tmp_path, "nxos", "load_balancing: ecmp").change(NXOS_DLB).after_reboot

    leaf = Leaf(tmp_path, "sonic", "telemetry: {gnmi: true, certificate: leaf, client_ca: collectors}")
    tables = json.loads(leaf.compiled())
    assert tables["GNMI"]["gnmi"] == {"client_auth": "true", "port": "50051"}
    assert not (change := leaf.change()).commands
    assert "restart" in change.after_reboot[keys.GNMI]
    assert not leaf.change({"GNMI": tables["GNMI"]}).after_reboot


def test_a_list_of_ports_that_waits_for_a_reload_is_not_in_force():
    outputs = {"leaf1": config("nxos", NXOS_DLB), "pending": "0       hardware profile dlb ; dlb-interface Eth1/16\n"}
    assert platforms.get("nxos").parse(outputs).settings[port("nxos")][keys.LOAD_BALANCING] == "ecmp"
