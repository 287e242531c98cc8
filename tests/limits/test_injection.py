"""No text in an intent or a sheet adds a line to a switch's config, runs in a script, or names a file elsewhere."""

import csv
import json
import re
import shutil
from functools import cache
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from dlnet_cfg import platforms
from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.intent import load, resolve
from dlnet_cfg.intent.schema import Document
from dlnet_cfg.source import tree
from dlnet_cfg.workflows.scope import managed
from tests.support import MIXED, cli

pytestmark = pytest.mark.slow

CANARY = "zq"
MARKS = (
    *"\n\r\t\x00\x1b\x85\u2028 ;&|'\"\\#!%*?<>(){}[],:=+@~^./-_é",
    *(f"$({CANARY})", f"`{CANARY}`", f"${CANARY}", f"{{{{{CANARY}}}}}", "/../../../", "\\n", "\nEOF\n"),
)
NAMED = tree.parse(Path(__file__).with_name("named.yaml").read_text(), "named.yaml", "rule")[0].plain()
WORD = re.compile(r"\b[A-Z]{4,}\b")
KEY, ENTRY = "(key)", "(entry)"
# Text that a shell does not act on. Whatever is left of a script is code.
INERT = re.compile(
    r"""(?P<code>\\.|"(?:[^"\\]|\\.)*")|(?<![^\s;])#[^\n]*|<<'(?P<end>\w+)'[^\n]*\n.*?^(?P=end)$|'[^']*'""", re.S | re.M
)
PLAIN = re.compile(r"[\w.,:/@%+=-]+")


def places(schema, definitions, at=()):
    """Where the schema takes a scalar: under which keys, in which lists, and as which names."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    inner = [(member, at) for member in schema.get("anyOf", ())]
    inner += [(member, (*at, key)) for key, member in schema.get("properties", {}).items()]
    if isinstance(schema.get("items"), dict):
        inner.append((schema["items"], (*at, 0)))
    if isinstance(schema.get("additionalProperties"), dict):
        inner.append((schema["additionalProperties"], (*at, ENTRY)))
        yield (*at, KEY)
    for member, place in inner:
        yield from places(member, definitions, place)
    if not inner and schema.get("type") != "null" and "enum" not in schema:
        yield at


def nested(place, text):
    if not place:
        return text
    step, inner = place[0], nested(place[1:], text)
    if step == KEY:
        return {text: {} if inner is text else inner}
    return [inner] if step == 0 else {"mlx5" if step == ENTRY else step: inner}


def accepts(place, text):
    """Whether the schema lets this text stand there. What is missing round it is beside the point."""
    try:
        Document.model_validate(nested(place, text))
    except ValidationError as error:
        return not any(each["input"] == text and each["type"] != "extra_forbidden" for each in error.errors())
    return True


@cache
def free_places():
    schema = Document.model_json_schema()
    found = dict.fromkeys(places(schema, schema["$defs"]))
    return [place for place in found if accepts(place, CANARY) or accepts(place, f"{CANARY}:{CANARY}")]


def essence(place):
    """Places that share a type: a value and a list of it, a pod and the topology, one tier and another."""
    steps = "/".join(step for step in place if step != 0)
    steps = steps.replace(f"/pods/{ENTRY}", "").replace("overrides/policy", "policy")
    return re.sub("topology/(super)?spine", "topology/leaf", steps)


def texts(value, at=()):
    if isinstance(value, str):
        yield at, value
    elif isinstance(value, list):
        for item in value:
            yield from texts(item, at)
    else:
        for key, item in value.items():
            is_name = (*at, KEY) in {tuple(step for step in place if step != 0) for place in free_places()}
            yield from [((*at, KEY), key)] if is_name else ()
            yield from texts(item, (*at, ENTRY if is_name else key))


def replaced(value, change):
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [replaced(item, change) for item in value]
    return {change(key): replaced(item, change) for key, item in value.items()}


def written(folder, word="", text="", policy=None):
    """NAMED with `text` for one of its words, under a further policy."""

    def change(old):
        return WORD.sub(lambda found: text if found[0] == word else found[0].lower(), old)

    shutil.copy(MIXED, folder / "base.yaml")
    (folder / "included").write_text("")
    (folder / "named.yaml").write_text(json.dumps(replaced(NAMED, change)))
    (folder / "intent.yaml").write_text(json.dumps({"include": "named.yaml", "policy": policy or {}}))
    return folder / "intent.yaml"


def rendered(intent):
    """Each device's files, even where the linter would stop `compile`. None if the intent is refused."""
    try:
        fabric = resolve(load(intent))
    except InputError:
        return None
    return [(device, platforms.of(device).render(device, fabric.settings_of(device))) for device in managed(fabric)]


def check_script(script, text):
    code = INERT.sub(lambda found: found["code"] or " ", script)
    assert CANARY not in code or PLAIN.fullmatch(text)
    assert not re.search(rf"^\s*{CANARY}\w*(?!\w*=)(\s|$)", code, re.M)


def check(intent, text):
    for device, files in rendered(intent) or ():
        for name, content in files.items():
            assert PurePosixPath(name).name == name
            assert not name.startswith((".", "-"))
            if CANARY in content:
                assert text.isprintable()
                if not device.is_host:
                    assert PLAIN.fullmatch(text), name
                elif name.endswith((".sh", ".env")):
                    check_script(content, text)


def hostile(place):
    """Mostly texts that pass the schema, since the rest go no further; and the worst of those."""
    allowed = [mark for mark in MARKS if accepts(place, f"{CANARY}{mark}{CANARY}")]
    marks = st.lists(st.sampled_from(allowed or MARKS), min_size=1, max_size=6)
    return marks.map(lambda drawn: CANARY.join(["", *drawn, ""])), CANARY.join(["", *allowed, ""])


def attack(place, write):
    strategy, worst = hostile(place)

    @settings(max_examples=3)
    @given(strategy)
    @example(worst)
    def holds(text):
        check(write(text), text)

    holds()


def words():
    return {
        word: place for place, text in reversed(list(texts(NAMED))) for word in WORD.findall(text) if ":" not in text
    }


def test_the_checks_can_fail():
    for script in (f"echo a;{CANARY} b", f'x="$({CANARY})"', f"x='a'\n{CANARY}\n", f"cat <<EOF\n`{CANARY}`\nEOF\n"):
        with pytest.raises(AssertionError):
            check_script(script, f"$({CANARY})")
    check_script(f"x='$({CANARY})' # {CANARY}\ncat <<'EOF'\n`{CANARY}`\nEOF\n", f"$({CANARY})")


def test_every_key_with_free_text_is_tried(tmp_path):
    tried = {essence(place) for place, _ in texts(NAMED)} | {"links/file", "links/sheet", f"topology/pods/{KEY}"}
    assert {essence(place) for place in free_places() if not essence(place).startswith("policy")} <= tried
    assert {device.hardware.platform for device, _ in rendered(written(tmp_path))} == set(platforms.NAMES)
    for word in ("SWITCH", "RAIL", "BOND", "VALUE", "VARIABLE"):
        assert CANARY in str([files for _, files in rendered(written(tmp_path, word, CANARY))])


def test_only_a_reason_may_hold_a_line_break():
    breaking = {essence(place) for place in free_places() for mark in "\n\r\x85\u2028" if accepts(place, f"a{mark}b:c")}
    # A reason is folded to one line, and an include is checked as it is read.
    assert breaking == {"waivers/reason"}


@pytest.mark.parametrize("word", sorted(set(WORD.findall(json.dumps(NAMED)))))
def test_a_name_stays_text(tmp_path, word):
    at = essence(words()[word])
    attack(next(place for place in free_places() if essence(place) == at), lambda text: written(tmp_path, word, text))


def test_a_setting_stays_text(tmp_path):
    for place in (place for place in free_places() if place[0] == "policy"):
        attack(place, lambda text, place=place: written(tmp_path, policy=nested(place[1:], text)))


@pytest.mark.parametrize("mark", ["\n", "\r", "\u2028", " ", ";", "'", "/../", f"$({CANARY})", "-"])
def test_a_sheets_cell_stays_text(tmp_path, mark):
    text = f"{CANARY}{mark}{CANARY}"
    ports = {"e": "Ethernet9", "n": "Ethernet1/9", "j": "et-0/0/9", "s": "Ethernet72", "c": "swp9"}
    sheets = [[[f"switch-{kind}", port + text, "edge", "p", ""]] for kind, port in ports.items()]
    sheets += [[[f"switch-{kind}", port, "edge", kind + text, ""] for kind, port in ports.items()]]
    sheets += [[[f"switch-{kind}", port, "", "", text] for kind, port in ports.items()]]
    written(tmp_path).write_text("include: named.yaml\nlinks: [{file: cables.csv}]\n")
    for rows in sheets:
        with (tmp_path / "cables.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["A Device", "A Port", "Z Device", "Z Port", "Network"], *rows])
        check(tmp_path / "intent.yaml", text)


@pytest.mark.parametrize("command", ["compile", "export avd", "export ansible", "export nic-operator"])
def test_nothing_is_written_outside_out(tmp_path, command):
    """With the worst text that each key takes, in a fabric that lints clean."""
    folder = tmp_path / "a/b/c/d"
    folder.mkdir(parents=True)
    worst = {essence(place): hostile(place)[1] for place in free_places()}
    text = MIXED.read_text().replace("name: mixed", f"name: {json.dumps(worst['name'])}")
    text = text.replace("leaf1", worst[f"switches/{KEY}"]).replace("gpu", worst[f"hosts/{KEY}"].replace("_", "-") + "-")
    value = worst[f"policy/job_env/{ENTRY}"]
    text = text.replace("  dcqcn:", f"  job_env: {{NCCL_X: {json.dumps(value)}}}\n  dcqcn:")
    (folder / "intent.yaml").write_text(text)
    done = cli(*command.split(), folder / "intent.yaml", "--out", folder / "out")
    assert done.code == 0, done.said
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "intent.yaml"]
    assert files
    assert all(path.is_relative_to(folder / "out") for path in files)
    for path in (path for path in files if path.suffix == ".sh"):
        check_script(re.sub(rf"{CANARY}(?:[._-]{CANARY})+", "name", path.read_text()), value)
