"""Every name that a finding can have, and every known fault that none looks for, by topic."""

import inspect
from types import ModuleType
from typing import NamedTuple

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.lint.audited import DRIFTED, LOST_AT_REBOOT, OVERLAPPING, PUSHING
from dlnet_cfg.lint.rule import Rule, override, policy
from dlnet_cfg.lint.rules import RULES, TOPICS

# These come from reading the input, before any rule runs, and no waiver lifts them.
INPUT_FINDINGS = (
    Rule(
        "invalid-intent",
        Severity.ERROR,
        what="The intent has a mistake: an unknown or duplicate key, a value without its unit, a port that is cabled "
        "twice or that the model lacks, an override that matches nothing.",
        why="What was meant is not known, so nothing is checked, compiled or pushed. The exit code is 2.",
        exceptions="None.",
        remedy="Correct the line that the finding points at.",
        failing=policy("classes: {roce: {ecn: {min: 256}}}"),
        passing=policy("classes: {roce: {ecn: {min: 256KiB}}}"),
    ),
    Rule(
        "invalid-config",
        Severity.ERROR,
        what="A saved configuration, or the folder that should hold it, cannot be read, or is no known platform's; "
        "it is empty, cut short or an error message; or two files for one device disagree.",
        why="Nothing is known of what the device holds. The exit code is 2, or 3 where the file stands for one "
        "device among others.",
        exceptions="None.",
        remedy="Give the device's whole running configuration as text, or a host's folder of command outputs.",
        failing="",
        passing="",
    ),
    Rule(
        "setting-unknown",
        Severity.WARNING,
        what="In a folder of configs that is checked with no intent, a QoS line is not understood, or refers to "
        "something that the file does not show.",
        why="The settings that it may touch are unknown, so no rule passes or fails them. The exit code is 3.",
        exceptions="None.",
        remedy="Check the line by hand. If the file is a part of a configuration, save the whole.",
        failing="",
        passing="",
    ),
    Rule(
        "unsupported-setting",
        Severity.ERROR,
        what="The intent is valid, but asks a device for something that its platform cannot be set to.",
        why="The setting would be lost in silence, so nothing is compiled, compared or pushed.",
        exceptions="Devices with `managed: false`.",
        remedy="Choose a value that the platform holds, or write `keep` and set it by other means.",
        failing=override("role: spine", "mtu: 12000"),
        passing=override("role: spine", "mtu: 9214"),
    ),
    Rule(
        "setting-approximated",
        Severity.INFO,
        what="A platform can only come near a setting. The finding gives both values.",
        why="The device is given the nearer value, and that value is what is linted and compared.",
        exceptions="None.",
        remedy="Nothing needs doing. To silence it, write the value that the platform holds.",
        failing=override("role: host", "trust: both"),
        passing=override("role: host", "trust: dscp"),
    ),
    Rule(
        "cable-left-out",
        Severity.INFO,
        what="Rows of a cabling sheet are power or console cables, or are planned, decommissioned or commented out.",
        why="They are no part of the fabric, so their ports are neither checked nor configured.",
        exceptions="None.",
        remedy="Nothing needs doing. To take planned cables in, write `planned: true` beside `file`.",
        failing="",
        passing="",
    ),
    Rule(
        "device-unread",
        Severity.ERROR,
        what="A device did not answer or has no saved config, or a setting that we own on it could not be read. "
        "The formats for CI list this as a finding, so that it is not taken for a pass.",
        why="The device may hold any fault. The exit code is 3.",
        exceptions="Devices with `managed: false`, or outside `--limit`.",
        remedy="Mend the cause that the finding gives, and run the command again.",
        failing="",
        passing="",
    ),
    Rule(
        "not-checked",
        Severity.INFO,
        what="Some rules lacked an input, such as a setting that is kept or a device that was not read. The GitHub "
        "and GitLab formats list them in one finding.",
        why="Those rules neither passed nor failed there.",
        exceptions="None.",
        remedy="The text, JSON and Markdown reports say what each rule lacks. Give it in the intent.",
        failing="",
        passing="",
    ),
    Rule(
        "stale-output",
        Severity.ERROR,
        what="`compile --check` found files that are missing, changed or left over in the output folder.",
        why="Whoever applies those files does not get what the intent says. The exit code is 1.",
        exceptions="None.",
        remedy="Compile again without `--check`, and commit the folder.",
        failing="",
        passing="",
    ),
)


class Topic(NamedTuple):
    title: str
    rules: tuple[Rule, ...]
    waivable: bool = True


def _is_defined_in(module: ModuleType, rule: Rule) -> bool:
    """One topic may import another's rule."""
    if rule.checks:
        return rule.checks[0][1].__module__ == module.__name__
    return module is next(topic for topic in TOPICS if any(each is rule for each in vars(topic).values()))


def _topic(module: ModuleType) -> Topic:
    rules = tuple(rule for rule in RULES.values() if _is_defined_in(module, rule))
    if not any(rule.checks for rule in rules):
        return Topic(module.__name__.rpartition(".")[2].capitalize(), rules, waivable=False)
    return Topic((inspect.getdoc(module) or module.__name__).splitlines()[0].partition(". ")[0].rstrip("."), rules)


def topics() -> list[Topic]:
    """A topic is a module of rules, and the first sentence of its docstring is the title."""
    found = [topic for topic in map(_topic, TOPICS) if topic.rules]
    return [
        *found,
        Topic("After a reboot", (LOST_AT_REBOOT,)),
        Topic("Drift and audits", (DRIFTED, PUSHING, OVERLAPPING), waivable=False),
        Topic("Findings about the input", INPUT_FINDINGS, waivable=False),
    ]
