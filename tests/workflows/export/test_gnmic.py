import pytest

from dlnet_cfg import platforms
from dlnet_cfg.workflows.export.gnmi_paths import STREAMS
from tests.support import MIXED
from tests.workflows.export.support import documents, export, is_noted

ON = "policy: {telemetry: {gnmi: true, certificate: fabric, port: 7000}}"
ACCESS = """
version: 1
defaults: {address: "{name}.oob", port: 443, user: "no", password_env: NET_PASSWORD, ca: ca.pem}
devices:
  - {match: leaf2, address: "fd00::2", password_file: secret}
  - {match: spine1, verify: false, jump: bastion}
  - {match: spine2, password_env: hunter2}
"""


@pytest.fixture(autouse=True)
def no_default_access(monkeypatch):
    monkeypatch.delenv("DLNET_ACCESS", raising=False)


def with_access(folder, text, *more):
    (folder / "access.yaml").write_text(text)
    return export(folder, "gnmic", ON, "--access", folder / "access.yaml", *more)


def test_each_switch_subscribes_to_its_own_platforms_paths(tmp_path):
    done = export(tmp_path, "gnmic", base=MIXED)
    (config,) = documents(done)
    assert set(STREAMS) == set(platforms.SWITCHES)
    addresses = [target["address"] for target in config["targets"].values()]
    assert addresses == ["leaf1:6030", "leaf2:50051", "leaf3:9339", "spine1:50051", "spine2:32767"]
    sonic = [config["subscriptions"][name] for name in config["targets"]["leaf2"]["subscriptions"]]
    assert {each["target"] for each in sonic} == {"COUNTERS_DB"}
    assert ["COUNTERS/Ethernet*/Pfcwd"] in [each["paths"] for each in sonic]
    assert [name for name, target in config["targets"].items() if "auth-scheme" in target] == ["leaf3"]
    assert is_noted(done, "leaf[1-3], spine[1-2]: the intent does not turn gNMI on")
    assert is_noted(done, "leaf3: no watchdog path")


def test_targets_come_from_the_access_file_and_secrets_do_not(tmp_path, monkeypatch):
    monkeypatch.setenv("NET_PASSWORD", "hunter2")
    (tmp_path / "secret").write_text("hunter2")
    done = with_access(tmp_path, ACCESS)
    (config,) = documents(done)
    leaf1, leaf2, _, _ = config["targets"].values()
    assert (leaf1["address"], leaf1["username"], leaf1["password"]) == ("leaf1.oob:7000", "no", "${NET_PASSWORD}")
    assert leaf1["tls-ca"] == str(tmp_path / "ca.pem")
    assert (leaf2["address"], leaf2["password"]) == ("[fd00::2]:7000", "${GNMI_PASSWORD}")
    assert [name for name, target in config["targets"].items() if target.get("skip-verify")] == ["spine1"]
    assert is_noted(done, "spine1: the certificate is not verified")
    assert is_noted(done, "spine1: gnmic cannot use a jump host")
    assert "hunter2" not in done.said
    assert "does not turn gNMI on" not in done.said


def test_a_switch_with_gnmi_off_is_left_out(tmp_path):
    off = "overrides: [{match: {role: spine}, policy: {telemetry: {gnmi: false}}}]"
    done = export(tmp_path, "gnmic", f"{ON}\n{off}")
    assert list(documents(done)[0]["targets"]) == ["leaf1", "leaf2"]
    assert is_noted(done, "spine[1-2]: left out, since the intent turns gNMI off")
    assert export(tmp_path, "gnmic", "policy: {telemetry: {gnmi: false}}").code == 2


def test_text_that_gnmic_would_expand_is_refused(tmp_path):
    done = with_access(tmp_path, "version: 1\ndefaults: {user: a$HOME}")
    assert (done.code, done.out) == (2, "")


def test_the_access_file_is_not_overwritten(tmp_path):
    assert with_access(tmp_path, ACCESS, "--out", tmp_path / "access.yaml").code == 2
    assert (tmp_path / "access.yaml").read_text() == ACCESS
