"""What the fuzzer starts from: our fixtures, the texts in our tests, a lab's output, and the corpus if it is there."""

import ast
import io
import json
import re
import zipfile
from textwrap import dedent

from dlnet_cfg import platforms
from dlnet_cfg.drift.live import connector
from dlnet_cfg.intent import load_fabric
from dlnet_cfg.transport.access import load_access
from tests.support import MIXED, ROOT, Site, cli

BREAK = "\x1e"  # starts each named part of an input that is several files
_SMALL = 8000  # bytes


def joined(parts):
    return "".join(f"{BREAK}{name}\n{text}" for name, text in parts.items()).encode()


def parts(data):
    first, *named = data.decode(errors="replace").split(BREAK)
    return ({"saved.txt": first} if first or not named else {}) | dict(each.partition("\n")[::2] for each in named)


def files(*patterns):
    found = (path for pattern in patterns for path in sorted(ROOT.glob(pattern)))
    return [path.read_bytes() for path in found if path.is_file() and path.stem not in ("FACTS", "SOURCES")]


def corpus(pattern):
    return files(f"../shared/corpus/{pattern}")


def literals(*patterns, holding="\n"):
    """The strings in these test modules that have `holding` inside them."""
    found = []
    for source in files(*(f"tests/{pattern}.py" for pattern in patterns)):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.append(dedent(node.value))
    return [text.encode(errors="replace") for text in dict.fromkeys(found) if holding in text.strip()]


def unzipped(book):
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        return joined({name: archive.read(name).decode() for name in archive.namelist() if "theme" not in name})


def _few(value):
    if isinstance(value, list):
        return [_few(each) for each in (value[:2] if len(value) > 16 else value)]
    if not isinstance(value, dict):
        return value
    is_by_port = len(value) > 16 and len({re.sub("[0-9]+", "", key) for key in value}) <= 3
    return {key: _few(value[key]) for key in list(value)[: 2 if is_by_port else None]}


def _thinned(text):
    if len(text) < _SMALL:
        return text
    try:
        return json.dumps(_few(json.loads(text)))
    except ValueError:
        unlike = {}
        for block in re.split(r"(?m)^(?=[A-Za-z]| {4}[a-z].* \{$| {4}[a-z]+[0-9].*:$)", text):
            unlike.setdefault(re.sub("[0-9]+", "", block), block)
        return "".join(unlike.values())


def thinned(data):
    """Two ports reach the same code as sixty-four, in less time."""
    first, *named = data.decode(errors="replace").split(BREAK)
    shorter = (name + end + _thinned(text) for name, end, text in (each.partition("\n") for each in named))
    return BREAK.join((_thinned(first), *shorter)).encode()


def _printed(site):
    fabric = load_fabric(site.intent)
    devices = {platforms.of(device).name: device for device in reversed(fabric.devices.values())}
    connect = connector(devices.values(), load_access(site.access))
    for name, device in devices.items():
        with connect(device) as reader:
            yield f"{name}-config", joined(reader.read())
            yield f"{name}-health", joined(probed := reader.probe())
            yield from ((f"{name}-health", joined({command: text})) for command, text in probed.items())
            if device.is_host:
                yield "inventory", joined(reader.inspect())


def from_lab(folder):
    """Each target's name with a seed: what devices print before and after a push, and what that leaves on disk."""
    folder.mkdir()
    with Site(folder, MIXED) as site:
        yield from _printed(site)
        cli("audit", site.intent, "--access", site.access, "--state", site.state)
        site.pushed()
        yield from _printed(site)
    yield "journal", site.journal.read_bytes()
    yield from (("history", path.read_bytes()) for path in site.state.rglob("history*.json"))
