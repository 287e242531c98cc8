"""The rules that only `verify` has. A check may also report under a rule of the linter's, which has its page there."""

from importlib import import_module

from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.lint.catalogue import Topic
from dlnet_cfg.lint.rule import Rule

# Each is a package with a module `rules`, which has `RULES`.
_TITLES = {
    "cabling": "Cabling",
    "links": "Link health",
    "benchmark": "Benchmarks",
    "hosts": "Hosts",
}


def measured(name: str, severity: Severity, *, what: str, why: str, exceptions: str, remedy: str) -> Rule:
    """A rule over outputs, which no intent can be an example of."""
    return Rule(name, severity, what, why, exceptions, remedy, failing="", passing="")


def topics() -> list[Topic]:
    """A benchmark's thresholds are options, so its rules take no waiver."""
    own = [
        Topic(f"{title}, by `verify {check}`", _rules(f"{check}.rules"), check != "benchmark")
        for check, title in _TITLES.items()
    ]
    return [*own, Topic("Any `verify` check", _rules("rules"), False)]


def _rules(module: str) -> tuple[Rule, ...]:
    return tuple(import_module(f"dlnet_cfg.verify.{module}").RULES)
