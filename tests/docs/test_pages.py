"""What can be checked of the manual without a lab."""

import contextlib
import json
import os
import re
import shlex
from itertools import takewhile
from textwrap import dedent, indent

import openpyxl
import pytest
from ruamel.yaml import YAML

import dlnet_cfg
from dlnet_cfg.cli.arguments import COMMANDS
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.transport.access import load_access
from tests.cli.support import PARSERS
from tests.docs.pages import PAGES, anchors, blocks, commands, examples, links
from tests.support import BASE, MIXED, ROOT, SMALL, cli

LANGUAGES = {"sh", "console", "yaml", "python", "json", "jsonc", "csv", "text", ""}
# Each has a test of its own for its YAML, beside the code that it describes.
LOADED_ELSEWHERE = {"docs/intent.md", "docs/topology.md", "docs/rules.md"}
POLICY = BASE.read_text().partition("requirements:")[0]
# What a page's fragments are laid over, where that is not the fabric of every platform.
BASES = {
    "docs/cabling.md": BASE.read_text().partition("links:")[0].replace("[1-4]", "1").replace(", eth1", ""),
    "docs/import.md": BASE.read_text(),
    "docs/lint.md": BASE.read_text(),
    "docs/platforms/cumulus.md": POLICY + 'links: [{a: "leaf1:swp[3-4]"}]',
    "docs/platforms/sonic.md": POLICY + 'links: [{a: "leaf1:Ethernet0"}]',
}


def invocations(words):
    """The arguments of each dlnet-cfg in a line, those inside --check included."""
    for at, word in enumerate(words):
        if word == "dlnet-cfg":
            yield list(takewhile(lambda word: word not in (">", "|", "&&"), words[at + 1 :]))
        elif "dlnet-cfg " in word:
            yield from invocations(shlex.split(word))


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse_and_none_is_in_a_block_that_is_not_run(page):
    for language, text in blocks(page):
        assert language in LANGUAGES
        assert language in ("sh", "console") or not re.search(r"^(\$ )?dlnet-cfg ", text, re.M), text
    for command in commands(page):
        for words in invocations(command.words):
            assert PARSERS[""].parse_args(words).command == words[0]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in links(page):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            target = os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page  # noqa: PTH118, PTH120
            assert (ROOT / target).exists(), link
            assert not anchor or anchor in anchors(target), link


def test_every_page_and_command_is_listed():
    listed = {link.partition("#")[0] for link in links("README.md")}
    listed |= {f"docs/{link}" for page in ("lab", "platforms", "verify") for link in links(f"docs/{page}.md")}
    assert set(PAGES) - listed == {"README.md"}
    assert set(COMMANDS) <= set(re.findall(r"`(\w+)", (ROOT / "docs/commands.md").read_text()))


def write_sheet(path, page):
    book = openpyxl.Workbook()
    book.active.title = "Hall 2"
    for row in examples(page, "csv")[0].splitlines():
        book.active.append(row.split(","))
    book.save(path)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "yaml") and page not in LOADED_ELSEWHERE])
def test_yaml_examples_load(tmp_path, page):
    path = tmp_path / "example.yaml"
    (tmp_path / "base.yaml").write_text(BASES.get(page) or MIXED.read_text())
    if page == "docs/cabling.md":
        write_sheet(tmp_path / "cabling.xlsx", page)
    for text in map(dedent, examples(page, "yaml")):
        keys = YAML(typ="safe").load(text)
        if page == "docs/ci.md":  # other tools' files, whose whole forms tests/ci checks
            continue
        if "defaults" in keys:
            path.write_text(text)
            assert load_access(path).path == path
            continue
        body = f"policy:\n{indent(text, '  ')}" if "dcqcn" in keys else text
        path.write_text(body if "include" in keys else f"include: [base.yaml]\n{body}")
        assert load_fabric(path).devices


def test_json_examples_are_json():
    texts = [text for page in PAGES for text in examples(page, "json")]
    assert texts
    assert all(isinstance(json.loads(text), dict) for text in texts)


def test_the_readmes_finding_is_the_demos():
    with contextlib.chdir(SMALL.parent):
        assert examples("README.md", "text")[0] in cli("lint", "faulty.yaml").out


def test_the_library_is_what_its_page_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pod.yaml").write_text(SMALL.read_text())
    assert cli("compile", "pod.yaml", "--out", "backups").code == 0
    (example,) = [text for page in PAGES for text in examples(page, "python")]
    exec(example, {})
    assert re.fullmatch(r"\[\] ! Arista.* in-sync\n", capsys.readouterr().out, re.S)
    documented = re.findall(r"^\| `(\w+)", (ROOT / "docs/library.md").read_text(), re.M)
    assert sorted(documented) == dlnet_cfg.__all__
