import pytest

from dlnet_cfg.intent import rule_names
from dlnet_cfg.lint import RULES, Observed, lint
from dlnet_cfg.lint.audited import LOST_AT_REBOOT
from dlnet_cfg.lint.out_of_reach import OUT_OF_REACH
from dlnet_cfg.verify import catalogue
from tests.lint.intents import as_read, holding, load, loud


def findings(folder, example):
    if isinstance(example, Observed):
        return lint(holding(as_read(load(folder, "")), example.port, example.values))
    return lint(load(folder, example))


@pytest.mark.parametrize("name", RULES)
def test_the_failing_example_fails(name, tmp_path):
    rule = RULES[name]
    found = [each for each in findings(tmp_path, rule.failing).findings if each.rule == name]
    assert [each.severity for each in found] == [rule.severity]


@pytest.mark.parametrize("name", RULES)
def test_the_passing_example_is_clean(name, tmp_path):
    result = findings(tmp_path, RULES[name].passing)
    assert loud(result) == []
    assert name not in {each.rule for each in result.findings}


def test_every_rule_is_explained():
    for rule in RULES.values():
        assert all(text.endswith(".") for text in (rule.what, rule.why, rule.exceptions, rule.remedy)), rule.name
        assert set(rule.explains) <= RULES.keys()


def test_the_intent_knows_which_rules_can_be_waived():
    checked = {name for name, rule in RULES.items() if rule.checks}
    measured = {rule.name for topic in catalogue.topics() if topic.waivable for rule in topic.rules}
    assert set(rule_names.RULE_NAMES) == checked | measured | {LOST_AT_REBOOT.name} | OUT_OF_REACH.keys()


def test_what_is_out_of_reach_has_a_reason_and_no_rule():
    assert not OUT_OF_REACH.keys() & RULES.keys()
    assert all(reason.endswith(".") for reason in OUT_OF_REACH.values())


def test_every_catalogued_fault_is_a_rule_or_out_of_reach(shared):
    rows = [line.split(" | ") for line in (shared / "reference/faults.md").read_text().splitlines()]
    wanted = {row[0].removeprefix("| "): row for row in rows if len(row) > 4 and {"I", "C"} & set(row[4].split())}
    assert wanted.keys() - RULES.keys() - {LOST_AT_REBOOT.name} == OUT_OF_REACH.keys()
    for name in wanted.keys() & RULES.keys():
        _, condition, _, severity, *_ = wanted[name]
        assert RULES[name].severity == severity or f"({RULES[name].severity})" in condition, name
