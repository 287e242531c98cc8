"""Help, and what a slip on the command line is told."""

import shlex
import subprocess
import sys

import pytest

from dlnet_cfg.cli import arguments
from dlnet_cfg.cli.arguments.common import RISKS
from dlnet_cfg.rollout.context import DEFAULT_SOAK
from dlnet_cfg.rollout.plan import Consent
from dlnet_cfg.workflows.audit import webhook
from tests.cli.support import PARSERS
from tests.support import BASE, ROOT, cli

SLOW_TO_IMPORT = {"pydantic", "jinja2", "ruamel", "napalm", "netmiko", "paramiko", "asyncssh", "rich", "shtab"}


@pytest.mark.parametrize("command", PARSERS)
def test_every_command_has_help_for_each_argument_and_examples_that_parse(command):
    done, parser = cli(*command.split(), "--help"), PARSERS[command]
    assert (done.code, done.err) == (0, "")
    assert done.out.startswith(f"usage: {parser.prog} ")
    assert parser.commands or (parser.examples and all(argument.help for argument in parser.arguments))
    for example in parser.examples:
        assert f"  dlnet-cfg {example}\n" in done.out
        assert PARSERS[""].parse_args(shlex.split(example.partition(" > ")[0])).command in arguments.COMMANDS


def test_help_imports_no_workflow_and_no_slow_library():
    program = f"""
import contextlib, sys
from dlnet_cfg.cli import main
for command in {list(PARSERS)}:
    with contextlib.suppress(SystemExit):
        main([*command.split(), "--help"])
print([name for name in sys.modules if name in {SLOW_TO_IMPORT} or name.startswith("dlnet_cfg.workflows")])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[]", done.stderr


def test_help_agrees_with_what_it_is_too_light_to_import():
    assert list(RISKS) == list(Consent)
    assert f"else {DEFAULT_SOAK:g}s)" in cli("push", "--help").said
    assert f"${webhook.VARIABLE})" in cli("audit", "--help").said


@pytest.mark.parametrize("command", ["", "lab", "verify", "export"])
def test_a_missing_command_gets_the_list(command):
    done = cli(*command.split())
    assert (done.code, done.out, done.err) == (2, "", cli("help", *command.split()).out)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("lnit pod.yaml", "Did you mean `dlnet-cfg lint`?"),
        ("apply pod.yaml", "Did you mean `dlnet-cfg push`?"),
        ("--verison", "Did you mean `dlnet-cfg --version`?"),
        ("help lnit", "Did you mean `dlnet-cfg lint`?"),
        ("verfy links", "Did you mean `dlnet-cfg verify`?"),
        ("verify link pod.yaml", "Did you mean `dlnet-cfg verify links`?"),
        ("verify pod.yaml", "Choose from cabling, links, hosts, benchmark."),
        ("pod.yaml lint", "first: dlnet-cfg lint pod.yaml"),
        ("--format json lint pod.yaml", "first: dlnet-cfg lint --format json pod.yaml"),
        ("export pod.yaml cabling", "first: dlnet-cfg export cabling pod.yaml"),
        ("lab --dir lab up pod.yaml", "first: dlnet-cfg lab up --dir lab pod.yaml"),
        ("lint pod.yaml --fromat=json", "dlnet-cfg lint: error: there is no option `--fromat`. Did you mean `--format"),
        ("review pod.yaml --bsae main", "Did you mean `--base`?"),
        ("push pod.yaml --dry", "Did you mean `--dry-run`?"),
        ("compile pod.yaml build", "dlnet-cfg compile pod.yaml --out build"),
        ("init pod.yaml", "unexpected argument `pod.yaml` examples: dlnet-cfg init --gpus 1024 --out pod.yaml"),
        ("lint pod.yml", "Did you mean `pod.yaml`?"),
        ("lint fabric.yaml", "`dlnet-cfg init`"),
        ("lint backups", "`dlnet-cfg lint --configs backups`"),
        ("compile backups/leaf1.cfg --out build", "is a device's config, not an intent"),
        ("import --configs backup", "Did you mean `backups`?"),
        ("trace pod.yaml gpu01 gpu2", "Did you mean `gpu1`?"),
        ("diff pod.yaml", "password_env"),
        ("diff pod.yaml --access logins.yml", "password_env"),
        ("lab show leaf1 --dir lab", "lab up INTENT --dir lab"),
    ],
)
def test_a_slip_is_told_what_was_meant(tmp_path, monkeypatch, typed, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pod.yaml").write_text(BASE.read_text())
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups/leaf1.cfg").write_text(next(ROOT.glob("golden/8-gpus/switches/*")).read_text())
    done = cli(*typed.split())
    assert done.code == 2
    assert said in done.said


def test_a_value_may_look_like_an_option():
    parse = PARSERS[""].parse_args
    assert str(parse(["lint", "--", "--odd.yaml"]).intent) == "--odd.yaml"
    assert parse(["push", "pod.yaml", "--check=--odd"]).check == "--odd"
