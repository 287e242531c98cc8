"""Intents for tests: a fragment laid over a sound fabric, and a short way to say what must be found."""

import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

from dlnet_cfg.fabric import keys
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.lint import RULES
from dlnet_cfg.lint.engine import run_rules
from dlnet_cfg.lint.survey import survey

BASE = Path(__file__).parents[1] / "cases" / "eos" / "base.yaml"
POLICY = BASE.read_text().split("requirements:")[0]  # with no devices


def load(folder, fragment, base=None):
    """`base` replaces the sound fabric's devices and links."""
    if base is None:
        shutil.copy(BASE, folder)
    else:
        (folder / BASE.name).write_text(POLICY + base)
    (folder / "case.yaml").write_text(f"include: [{BASE.name}]\n{fragment}\n")
    return load_fabric(folder / "case.yaml")


def on(match, policy, *more):
    """Overrides, from pairs of a match and a policy."""
    pairs = zip((match, *more[::2]), (policy, *more[1::2]), strict=True)
    return "overrides:\n" + "".join(f"  - match: {{{a}}}\n    policy: {{{b}}}\n" for a, b in pairs)


def everywhere(policy):
    return f"policy: {{{policy}}}\n"


def as_read(fabric):
    """The fabric as if read from devices: every setting has its own line in its device's file, and none ranks."""
    origins = [
        {key: Origin(f"{port.device.name}.cfg", port.index * 1000 + line) for line, key in enumerate(held.values, 1)}
        for port, held in zip(fabric.ports, fabric.settings, strict=True)
    ]
    settings = [held.without([keys.INTENDED]) for held in fabric.settings]
    return replace(fabric, settings=settings, origins=origins, limitations=())


def holding(fabric, name, values=(), unknown=(), assumed=()):
    """The fabric with other settings on one DEVICE:PORT, or on all ports of a DEVICE."""
    settings, origins = list(fabric.settings), list(fabric.origins)
    for port in (port for port in fabric.ports if name in (str(port), port.device.name)):
        held = settings[port.index]
        settings[port.index] = type(held)({**held.values, **dict(values)}, dict(unknown), assumed)
        lines = {key: Origin(f"{name}.edit", line) for line, key in enumerate(dict(values), 1)}
        origins[port.index] = {**origins[port.index], **lines}
    return replace(fabric, settings=settings, origins=origins)


def loud(result):
    return [finding for finding in result.findings if finding.severity != "info"]


def check(result, expected, file="case.yaml", alone=True):
    """`expected` is `clean`, `no-errors` or
    `SEVERITY RULE[|RULE] [at=DEVICE[:PORT]] [only=DEVICE,...] [pairs=N] [says=TEXT]`."""
    severity, *words = expected.split()
    found = loud(result)
    shown = [f"{each.severity} {each.rule} at {each.origin}: {each.message}" for each in found]
    if severity == "clean":
        assert not found, shown
        return
    if severity == "no-errors":
        assert all(each.severity != "error" for each in found), shown
        return
    rules = words[0].split("|")
    # A platform's refusal stands in only where no rule says it.
    named = [each for each in found if each.rule in rules and each.rule in RULES]
    named = named or [each for each in found if each.rule in rules]
    assert len(named) == 1, shown
    assert len(found) == 1 or not alone, shown
    finding, options = named[0], dict(word.split("=") for word in words[1:])
    assert finding.severity == severity, shown
    assert Path(finding.origin.file).name == file, shown
    assert finding.fix
    assert finding.effect or finding.rule not in RULES
    assert options.get("at") in (None, *finding.devices, *finding.ports)
    assert options.get("only") in (None, ",".join(finding.devices))
    assert options.get("pairs") in (None, str(finding.affected_pairs))
    assert options.get("says", "") in f"{finding.message} {finding.fix}", shown


def verdict(fabric, rule, gaps=True):
    """What one rule alone says: its findings' severities, and `unchecked` if it lacked an input."""
    result = run_rules(survey(fabric), [RULES[rule]], date.today())
    words = sorted({each.severity for each in result.findings if each.rule == rule})
    return " ".join([*words, "unchecked"] if gaps and result.not_checked else words)
