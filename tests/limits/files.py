"""Files past each limit. Each writes itself into a folder, and returns the command that must refuse it."""

import io
import json
import os
import zipfile
from collections.abc import Callable
from typing import NamedTuple

import openpyxl
from openpyxl.xml.constants import REL_NS

from dlnet_cfg.rollout.plan import Plan, plan_text
from tests.support import BASE

HEAD = "version: 1\n"
LEAF = "switches: {leaf1: {role: leaf, platform: eos}}\n"
SMALL = HEAD + LEAF + "links: [{a: 'leaf1:Ethernet1'}]\n"
MANY = HEAD + "switches: {'s[1-20000]': {role: leaf, platform: eos}}\nlinks: [{a: 's[1-20000]:Ethernet1'}]\n"
TOPOLOGY = HEAD + (
    "topology:\n  speed: 400G\n  hosts: {names: 'gpu[1-%d]', nic: connectx-7, rails: 'eth[0-7]'}\n  grow_to: %d\n"
    + "".join(f"  {tier}: {{platform: eos, ports: 'Ethernet[1-256]'}}\n" for tier in ("leaf", "spine", "superspine"))
)
SHEET = "xl/worksheets/sheet1.xml"


class Case(NamedTuple):
    write: Callable
    said: str  # a part of the refusal
    code: int = 2
    is_quick: bool = False


def repeated(line, count, joint=""):
    return joint.join(line.replace("#", str(number)) for number in range(1, count + 1))


def put(path, content):
    """`content` is text, bytes, a function that makes either, a size for a sparse file, or None for a pipe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content() if callable(content) else content
    if content is None:
        os.mkfifo(path)
    elif isinstance(content, int):
        with path.open("wb") as file:
            file.truncate(content)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lint(text, beside=()):
    def write(folder):
        for name, content in dict(beside).items():
            put(folder / name, content)
        return ["lint", put(folder / "intent.yaml", text)]

    return write


def given(name, content, *arguments):
    """In the arguments, {} stands for the folder."""

    def write(folder):
        put(folder / name, content)
        return [str(argument).replace("{}", str(folder)) for argument in arguments]

    return write


def bomb(levels, step="[%s]"):
    rows = (f"  a{at + 1}: &a{at + 1} {step % ', '.join([f'*a{at}'] * 9)}\n" for at in range(levels))
    return "junk:\n  a0: &a0 {x: y}\n" + "".join(rows)


def workbook(part=SHEET, before=b"</sheetData>", added=b""):
    """A sound cabling workbook, with markup added to one part."""
    book, sound, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["A Device", "A Port", "Z Device", "Z Port"])
    book.active.append(["leaf1", "Ethernet1", "leaf1", "Ethernet2"])
    book.save(sound)
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, data.replace(before, added + before, 1) if name == part else data)
    return changed.getvalue()


def understated():
    """A workbook whose styles unpack to far more than its directory says."""
    data = bytearray(workbook("xl/styles.xml", b"</styleSheet>", b" " * 200_000_000))
    entry = data.rindex(b"xl/styles.xml") - 46
    data[entry + 24 : entry + 28] = (1000).to_bytes(4, "little")
    return bytes(data)


def dangling_plan():
    """Its checksum is right."""
    step = dict.fromkeys(("commands", "inverse", "disrupted", "reaches"), ()) | {
        "before": {},
        "target": {},
        "after": {},
    }
    wave = {"number": 1, "stage": "prepare", "canary": True, "steps": [step | {"device": "a", "disruption": "hitless"}]}
    empty = {"limit": (), "digests": {}, "members": {}, "risks": (), "after_reboot": {}, "notes": (), "states": {}}
    return plan_text(Plan(fabric="a", intent_digest="", waves=[wave], **empty))


def sheet(name, content):
    return lint(HEAD + LEAF + f"links: [{{file: {name}}}]\n", {name: content})


def _xlsx(*arguments, times=1):
    *place, added = arguments
    return sheet("cables.xlsx", lambda: workbook(*place, added=added * times))


def _access(entries):
    return given("access.yaml", lambda: HEAD + "devices:\n" + entries(), "diff", BASE, "--access", "{}/access.yaml")


def _plan(content):
    return given("plan", content, "push", BASE, "--plan", "{}/plan", "--access", "{}/none", "--state", "{}/state")


def _run(name, content):
    def write(folder):
        put(folder / "runs/1/plan.json", "")
        if name != "run.json":
            put(folder / "runs/1/run.json", _HEADER)
        put(folder / "runs/1" / name, content)
        return ["runs", "--state", folder]

    return write


def _baseline(content):
    return given("baseline", content, "verify", "links", BASE, "--configs", "{}", "--baseline", "{}/baseline")


def _show(platform, text):
    return given("config", text, "show", "{}/config", "--platform", platform)


def _snapshot(content):
    return given("shard-1.json", content, "audit", BASE, "--configs", "{}", "--state", "{}/.state")


_HEADER = json.dumps(
    dict.fromkeys(("fabric", "intent", "commit", "user", "access"), "a")
    | {"started": 0, "endpoints": {}, "consents": [], "limit": [], "soak": 0, "timer": None, "has_check": False}
)
_HEADINGS = "A Device,A Port,Z Device,Z Port\n"
_OVERRIDE = "- {match: {%s}, policy: {mtu: 9000}}\n"
_WAIVER = "- {rule: oversubscribed, reason: r, %s}\n"
_WORKSHEET = b'<sheet xmlns:r="%s" name="a" sheetId="1" r:id="rId1"/>' % REL_NS.encode()
_POD = "    p#: {hosts: {names: 'p#h[1-8]', nic: thor2, rails: 'eth[0-7]'}}\n"
_DEEP = "[" * 200_000
_ENTITIES = b'<!DOCTYPE a [<!ENTITY e0 "x">%s]>' % b"".join(
    b'<!ENTITY e%d "%s">' % (at + 1, b"&e%d;" % at * 10) for at in range(10)
)

YAML = {
    "a file of 20 GB": Case(lint(20 << 30), "larger than the limit", is_quick=True),
    "nested brackets": Case(lint(HEAD + "name: " + _DEEP), "nested more than", is_quick=True),
    "nested blocks": Case(lint("- " * 200_000), "nested more than", is_quick=True),
    "an alias bomb": Case(lint(HEAD + bomb(12)), "1,000,000 values", is_quick=True),
    "a merge bomb": Case(lint(HEAD + bomb(12, "{<<: [%s]}")), "1,000,000 values", is_quick=True),
    "an alias of itself": Case(lint(HEAD + "links: &a [*a]"), "no finished anchor", is_quick=True),
    "aliases of a long value": Case(
        lint(lambda: HEAD + f"name: &a {'x' * 200_000}\nwaivers:\n" + "- {rule: oversubscribed, reason: *a}\n" * 9999),
        "1,000,000 values",
    ),
    "millions of values in a list": Case(lint(lambda: HEAD + "links: [" + "a," * 7_000_000 + "]"), "1,000,000 values"),
    "a million values in blocks": Case(lint(lambda: HEAD + "links:\n" + "- a: b\n" * 340_000), "1,000,000 values"),
    "millions of empty lines": Case(lint(lambda: "\n" * 16_000_000 + "\x07"), "control character"),
    "a very long value": Case(lint(lambda: HEAD + f"switches:\n  ? s[{'1,' * 900_000}1]\n  : {{}}"), "characters"),
    "a very long number": Case(lint(SMALL + f"policy: {{mtu: {'9' * 100_000}}}"), "whole number", is_quick=True),
    "a very long size": Case(
        lint(SMALL + f"policy: {{buffers: {{headroom: 1{' ' * 100_000}1KB}}}}"), "not a size", is_quick=True
    ),
    "a long line that is not YAML": Case(lint(HEAD + "name: {" + "a[1]" * 40_000 + "{"), "invalid-intent"),
    "a long list that is not closed": Case(lint(HEAD + "links: [" + "a," * 95_000), "not valid YAML"),
    "endless unknown keys": Case(lint(lambda: SMALL + repeated("swiches#: 1\n", 50_000)), "more mistakes"),
    "endless duplicate keys": Case(lint(lambda: SMALL + "name: a\n" * 200_000), "more mistakes"),
    "endless unknown devices": Case(
        lint(lambda: HEAD + LEAF + "links:\n" + repeated("- {a: 'x#:Ethernet1'}\n", 10_000)), "more mistakes"
    ),
}
INCLUDES = {
    "includes too deep": Case(
        lint(SMALL + "include: 1.yaml", {f"{at}.yaml": f"include: {at + 1}.yaml" for at in range(1, 30)}),
        "16 deep",
        is_quick=True,
    ),
    "too many includes": Case(
        lint(SMALL + f"include: [{repeated('#.yaml', 1100, ',')}]", {f"{at}.yaml": "" for at in range(1, 1101)}),
        "1,000 files",
    ),
    "one include named endlessly": Case(
        lint(lambda: SMALL + "include: [" + "a.yaml," * 100_000 + "]", {"a.yaml": ""}), "1,000 files"
    ),
    "a bomb spread over includes": Case(
        lint(
            SMALL + f"include: [{repeated('#.yaml', 200, ',')}]",
            {f"{at}.yaml": bomb(5).replace("junk", f"junk{at}") for at in range(1, 201)},
        ),
        "4,000,000 values",
    ),
    "large includes": Case(
        lint(
            SMALL + f"include: [{repeated('#.yaml', 8, ',')}]",
            {f"{at}.yaml": lambda: "#" * 12_000_000 for at in range(1, 9)},
        ),
        "64MiB",
    ),
    "a very long path to an include": Case(
        lint(SMALL + "include: " + "a/" * 100_000), "not a file's name", is_quick=True
    ),
    "a very long path to a sheet": Case(lint(HEAD + f"links: [{{file: {'a/' * 100_000}}}]"), "not a file's name"),
    "a pipe as an include": Case(lint(SMALL + "include: a.yaml", {"a.yaml": None}), "not a file", is_quick=True),
    "a device as an include": Case(lint(SMALL + "include: /dev/zero"), "outside", is_quick=True),
}
RANGES = {
    "one vast range": Case(lint(HEAD + "hosts: {'h[1-999999999][1-999999999]': {}}"), "limit", is_quick=True),
    "a range of thousands of digits": Case(lint(HEAD + f"hosts: {{'h[1-{'9' * 900}]': {{}}}}"), "invalid-intent"),
    "ranges that make long names": Case(
        lint(SMALL + "waivers:\n" + _WAIVER % f"devices: 'h[1-999999]{'[000000001]' * 80}'"), "128", is_quick=True
    ),
    "too many devices": Case(
        lint(HEAD + "switches:\n" + repeated("  s#-[1-99999]: {role: leaf, platform: eos}\n", 99)),
        "200,000 devices",
        is_quick=True,
    ),
    "too many ports": Case(
        lint(MANY.partition("links")[0] + "links:\n" + repeated("- {a: 's[1-20000]:Ethernet#/[1-8]'}\n", 99)),
        "2,000,000 ports",
        is_quick=True,
    ),
    "too many rails": Case(
        lint(HEAD + "hosts:\n" + repeated("  h#: {nic: connectx-7, rails: 'e[1-4000]'}\n", 999)), "ports"
    ),
    "too many bundle members": Case(
        lint(HEAD + "switches:\n" + repeated("  s#: {role: leaf, platform: eos, bundles: {Po1: 'Et[1-4000]'}}\n", 999)),
        "ports",
    ),
    "one range in many waivers": Case(
        lint(SMALL + "waivers:\n" + repeated(_WAIVER % "devices: ['h[1-900000]', x#]", 200)), "names", is_quick=True
    ),
    "one range in many overrides": Case(
        lint(SMALL + "overrides:\n" + repeated(_OVERRIDE % "ports: 'Ethernet[1-4000]'", 2000)), "names"
    ),
    "a range of wildcards": Case(
        lint(SMALL + "waivers:\n" + _WAIVER % "devices: 'h[1-900000]*'"), "star", is_quick=True
    ),
    "many ranges of wildcards": Case(
        lint(SMALL + "waivers:\n" + repeated(_WAIVER % "devices: '*#-[1-1000]'", 500)), "star"
    ),
    "wildcards that each reach every device": Case(
        lint(MANY + "overrides:\n" + repeated(_OVERRIDE % "devices: ['s*', s#]", 3000)), "overrides"
    ),
    "overrides of everything under overrides of each device": Case(
        lint(MANY + "overrides:\n" + repeated(_OVERRIDE % "devices: s#", 2000) + _OVERRIDE % "role: leaf" * 2000),
        "times in all",
    ),
    "a wildcard that backtracks": Case(
        lint(
            HEAD
            + f"switches: {{{'a' * 120}: {{role: leaf, platform: eos}}}}\nlinks: [{{a: '{'a' * 120}:Ethernet1'}}]\n"
            + "overrides:\n"
            + _OVERRIDE % f"devices: '{'*a' * 50}*b'"
        ),
        "matches no device",
        is_quick=True,
    ),
    "a vast --limit": Case(given("x", "", "diff", BASE, "--configs", "{}", "--limit", "a[1-999999999]"), "limit"),
    "a --limit of wildcards": Case(given("x", "", "diff", BASE, "--configs", "{}", "--limit", "a[1-999999]*"), "star"),
    "a --limit of long names": Case(
        given("x", "", "diff", BASE, "--configs", "{}", "--limit", "a" * 9000 + "[1-999999]"), "characters"
    ),
    "vast ranges in an access file": Case(_access(lambda: repeated("- {match: 'a#-[1-999999]'}\n", 99)), "names"),
    "wildcards in an access file": Case(_access(lambda: "- {match: 'a[1-999999]*'}\n"), "star", is_quick=True),
    "init for a billion GPUs": Case(given("x", "", "init", "--gpus", "1000000000"), "from 1 to", is_quick=True),
    "init with a long number": Case(given("x", "", "init", "--gpus", "9" * 5000), "--gpus", is_quick=True),
    "a vast grow_to": Case(lint(TOPOLOGY % (8, 4_000_000_000)), "2,000,000 ports", is_quick=True),
    "too many pods": Case(lint(TOPOLOGY % (8, 8) + "  pods:\n" + repeated(_POD, 300)), "does not fit"),
    "a vast topology": Case(lint(TOPOLOGY % (100_000, 100_000)), "2,000,000 ports"),
}
SHEETS = {
    "a sheet of 20 GB": Case(sheet("cables.csv", 20 << 30), "larger than the limit"),
    "a pipe as a sheet": Case(sheet("cables.csv", None), "not a file", is_quick=True),
    "millions of empty rows": Case(sheet("cables.csv", lambda: _HEADINGS + "\n" * 50_000_000), "1,048,576 rows"),
    "millions of columns": Case(sheet("cables.csv", lambda: _HEADINGS + "," * 120_000_000), "longer than"),
    "a quote that is never closed": Case(sheet("cables.csv", lambda: _HEADINGS + '"' + "a\n" * 500_000), "quote"),
    "a zip bomb": Case(_xlsx(b" ", times=50_000_000), "unpacks to"),
    "a zip bomb that understates its size": Case(sheet("cables.xlsx", understated), "damaged"),
    "an entity bomb": Case(_xlsx(SHEET, b"<worksheet", _ENTITIES + b'<a b="&e10;"/>'), "damaged"),
    "a row far down": Case(_xlsx(b'<row r="999999999"><c r="A999999999"><v>1</v></c></row>'), "1,048,576 rows"),
    "endless styles": Case(_xlsx("xl/styles.xml", b"</cellXfs>", b"<xf/>", times=1_500_000), "styles"),
    "endless worksheets": Case(
        _xlsx("xl/workbook.xml", b"</sheets>", _WORKSHEET, times=50_000),
        "worksheets",
    ),
}
STORED = {
    "a plan of 20 GB": Case(_plan(20 << 30), "larger than the limit"),
    "a deep plan": Case(_plan(_DEEP), "not a plan", is_quick=True),
    "a plan with a long number": Case(_plan("9" * 100_000), "not a plan", is_quick=True),
    "a plan of empty lists": Case(_plan(lambda: "[" + "[]," * 30_000_000 + "[]]"), "limit"),
    "a plan with a step for no device": Case(_plan(dangling_plan), "does not know"),
    "a pipe as a journal": Case(_run("journal.log", None), "unfinished", code=0),
    "a journal of 20 GB": Case(_run("journal.log", 20 << 30), "unfinished", code=0),
    "a journal of empty lines": Case(_run("journal.log", lambda: "\n" * 50_000_000), "unfinished", code=0),
    "a pipe as a run's header": Case(_run("run.json", None), "unreadable", code=0),
    "a run's header of 20 GB": Case(_run("run.json", 20 << 30), "unreadable", code=0),
    "a deep run's header": Case(_run("run.json", _DEEP), "unreadable", code=0),
    "a baseline of 20 GB": Case(_baseline(20 << 30), "larger than the limit"),
    "a deep baseline": Case(_baseline(_DEEP), "not whole JSON"),
    "a pipe as a snapshot": Case(_snapshot(None), "not a file", code=3),
    "a snapshot of 20 GB": Case(_snapshot(20 << 30), "larger than the limit", code=3),
    "a deep snapshot": Case(_snapshot(_DEEP), "damaged", code=3),
    "a pipe as a manifest": Case(given("manifest.json", None, "compile", BASE, "--out", "{}"), "not a file"),
    "a manifest of 20 GB": Case(given("manifest.json", 20 << 30, "compile", BASE, "--out", "{}"), "larger than"),
    "a pipe as a compiled file": Case(given("switches/leaf1.cfg", None, "compile", BASE, "--out", "{}"), "not a file"),
    "a pipe among configs": Case(given("leaf1.cfg", None, "diff", BASE, "--configs", "{}"), "no file", code=3),
    "a pipe among configs to lint": Case(given("leaf1.cfg", None, "lint", "--configs", "{}"), "no config"),
    "a pipe among configs to import": Case(given("leaf1.cfg", None, "import", "--configs", "{}"), "holds no"),
    "a config of 20 GB": Case(given("leaf1.cfg", 20 << 30, "show", "{}/leaf1.cfg"), "larger than the limit"),
}
CONFIGS = {
    "ranges without end on EOS": Case(_show("eos", "interface Ethernet1-500\n   mtu 9000\n" * 2000), "100,000 lines"),
    "ranges without end on NX-OS": Case(
        _show("nxos", "interface Ethernet1/1-500\n  mtu 9000\n" * 2000), "100,000 lines"
    ),
    "ranges without end on Cumulus": Case(
        _show("cumulus", "nv set interface swp1-500 link mtu 9000\n" * 2000), "100,000 lines"
    ),
    "ranges without end on Junos": Case(
        _show("junos", repeated('set interfaces interface-range r# member "et-#/[0-99]/[0-99]"\n', 2000)),
        "100,000 lines",
    ),
    "nested braces on Junos": Case(_show("junos", "interfaces {\n" * 60_000), "nested more than"),
    "nested JSON on SONiC": Case(_show("sonic", '{"PORT":' * 60_000), "invalid-config"),
}
CASES = YAML | INCLUDES | RANGES | SHEETS | STORED | CONFIGS
