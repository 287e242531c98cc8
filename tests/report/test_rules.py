import pytest

from dlnet_cfg.intent.rule_names import RULE_NAMES, UNWAIVABLE
from dlnet_cfg.lint import RULES
from dlnet_cfg.lint.catalogue import INPUT_FINDINGS
from dlnet_cfg.lint.out_of_reach import OUT_OF_REACH
from dlnet_cfg.report import rules
from tests.support import ROOT, cli, intent


def test_the_reference_is_fresh():
    assert (ROOT / "docs/rules.md").read_text("utf-8") == rules.reference(), "run `make docs`"


def test_every_rule_is_under_one_topic():
    listed = [rule.name for topic in rules.topics() for rule in topic.rules]
    assert sorted(listed) == sorted({*RULES, *RULE_NAMES, *UNWAIVABLE} - OUT_OF_REACH.keys())


def test_a_page_says_whether_a_waiver_may_name_the_rule():
    pages = [page for page in cli("explain", "--format", "json").json["rules"] if not page["out_of_reach"]]
    assert {page["rule"]: page["waivable"] for page in pages} == {
        page["rule"]: page["rule"] in RULE_NAMES for page in pages
    }


def test_a_page_holds_all_that_the_rule_says():
    for name, rule in RULES.items():
        done = cli("explain", name)
        assert done.code == 0
        examples = [each for each in (rule.failing, rule.passing) if isinstance(each, str)]
        for text in (rule.severity, rule.what, rule.why, rule.exceptions, rule.remedy, *examples):
            assert " ".join(text.split()) in done.said, name


def test_an_example_that_no_intent_can_express_names_the_port_and_its_setting():
    page = cli("explain", "pfc-one-direction", "--format", "json").json
    assert "leaf1:Ethernet1/1" in page["failing"]
    assert page["failing"].endswith("pfc.3: tx\n")
    assert page["passing"].endswith("pfc.3: on\n")


def test_the_list_names_everything_and_fits():
    done = cli("explain")
    assert all(name in done.out for name in (*RULES, *OUT_OF_REACH, *UNWAIVABLE))
    assert max(map(len, done.out.splitlines())) <= 110


def test_a_fault_out_of_reach_is_explained_by_its_reason():
    for name, reason in OUT_OF_REACH.items():
        assert reason in cli("explain", name).said
        assert cli("explain", name, "--format", "json").json["reason"] == reason


@pytest.mark.parametrize("rule", [rule for rule in INPUT_FINDINGS if rule.failing], ids=lambda rule: rule.name)
def test_the_examples_of_findings_about_the_input_hold(rule, tmp_path):
    def severities(example):
        found = cli("lint", intent(tmp_path, example), "--format", "json").json["findings"]
        return {each["severity"] for each in found if each["rule"] == rule.name}

    assert severities(rule.failing) == {rule.severity}
    assert severities(rule.passing) == set()


@pytest.mark.parametrize("typed", ["pfc-mising-on-hop", "pfc_missing_on_hop", "missing-on"])
def test_an_unknown_name_offers_the_nearest(typed):
    done = cli("explain", typed)
    assert done.code == 2
    assert "`pfc-missing-on-hop`" in done.err
