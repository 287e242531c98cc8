"""Load balancing and gNMI from the intent to the switches and back."""

import pytest

from dlnet_cfg import lab
from tests.support import MIXED, SMALL, Site, cli

INTENT = """
policy: {load_balancing: flowlet, transport: {out_of_order: true}, telemetry: {gnmi: true, certificate: site}}
overrides:
  - {match: {platform: sonic}, policy: {load_balancing: ecmp, telemetry: keep}}
  - {match: {platform: cumulus}, policy: {load_balancing: per-packet}}
  - {match: {platform: nxos}, policy: {load_balancing: per-packet}}
"""
BY_HAND = {
    "eos": "management security\nssl profile site\ncertificate site.crt key site.key",
    "nxos": "crypto ca trustpoint site\nhardware profile dlb\ndlb-interface {ports}",
    "junos": 'set security certificates local site "the-private-key"',
}


@pytest.mark.slow
def test_they_are_pushed_imported_and_rolled_back(tmp_path):
    with Site(tmp_path, MIXED) as site:
        site.pushed()
        for name, device in cli("show", MIXED, "--format", "json").json["devices"].items():
            if text := BY_HAND.get(device["platform"]):
                site.edit(name, text.format(ports=",".join(device["ports"])))
        site.want(INTENT)
        waiting = site.diff("--limit", "spine1").json["devices"]["spine1"]["changes"]
        assert [each["observed"] for each in waiting if each["setting"] == "load_balancing"] == ["ecmp"]
        lab.reboot(site.lab, "spine1")
        before = site.snapshot()
        assert site.diff().code == 1
        assert site.push(allow="loss,flap,no-timer").code == 1

        site.pushed()
        assert site.diff().code == 0
        assert not any("the-private-key" in path.read_text() for path in site.journal.parent.iterdir())
        (tmp_path / "configs").mkdir()
        for name, text in site.running().items():
            if not name.startswith("gpu"):
                (tmp_path / "configs" / f"{name}.cfg").write_text(text)
        imported = cli("import", "--configs", tmp_path / "configs").out
        assert all(words in imported for words in ("flowlet", "per-packet", "certificate: site"))
        (tmp_path / "imported.yaml").write_text(imported)
        assert cli("diff", tmp_path / "imported.yaml", "--configs", tmp_path / "configs").code == 0

        assert site.rollback().code == 0
        assert site.snapshot() == before


@pytest.mark.slow
def test_a_rollback_stops_our_server_and_not_one_that_was_started_since(tmp_path):
    with Site(tmp_path, SMALL, "policy: {load_balancing: flowlet, telemetry: {gnmi: true, certificate: site}}") as site:
        for name in site.running():
            if not name.startswith("gpu"):
                site.edit(name, BY_HAND["eos"])
        site.pushed()
        site.edit("leaf1", "management api gnmi\ntransport grpc theirs\nport 7000")
        done = site.rollback()
        assert done.code == 0, done.said
        assert "transport grpc theirs" in site.running()["leaf1"]
        assert "DLNET" not in site.running()["leaf1"]
