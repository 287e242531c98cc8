"""Packets that overtake each other, judged on what switches hold."""

import pytest

from tests.support import MIXED, cli, intent

RULE = "spraying-without-reordering"
ECMP_DLB = "set forwarding-options enhanced-hash-key ecmp-dlb"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    assert cli("compile", MIXED, "--out", folder).code == 0
    return next((folder / "switches").glob("*.set"))


def linted(folder, compiled, line, *arguments):
    (folder / "configs").mkdir()
    (folder / "configs" / compiled.name).write_text(f"{compiled.read_text()}{ECMP_DLB} {line}\n")
    return cli("lint", *arguments, "--configs", folder / "configs", "--format", "json").json


@pytest.mark.parametrize(
    ("line", "policy", "severities"),
    [
        ("per-packet", "", {"error"}),
        ("per-packet", "load_balancing: ecmp", {"error"}),
        ("per-packet", "transport: {out_of_order: true}", set()),
        ("flowlet inactivity-interval 2", "", {"warning"}),
        ("flowlet inactivity-interval 128", "", set()),
        ("assigned-flow", "", set()),
    ],
)
def test_over_an_intents_links(tmp_path, compiled, line, policy, severities):
    report = linted(tmp_path, compiled, line, intent(tmp_path, f"policy: {{{policy}}}", MIXED))
    assert {each["severity"] for each in report["findings"] if each["rule"] == RULE} == severities


def test_with_no_intent_nothing_says_what_the_nics_can_take(tmp_path, compiled):
    report = linted(tmp_path, compiled, "per-packet")
    assert RULE not in {each["rule"] for each in report["findings"]}
    assert RULE in {each["rule"] for each in report["not_checked"]}
