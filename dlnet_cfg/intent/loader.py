"""From files to a checked Intent."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from dlnet_cfg.fabric.finding import InputError
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.intent import includes, layers
from dlnet_cfg.intent.mistakes import RULE, Mistakes
from dlnet_cfg.intent.model import Gaps, Intent
from dlnet_cfg.intent.overlaps import without_overlaps
from dlnet_cfg.intent.resolver import collector_paused, resolve
from dlnet_cfg.intent.schema import VERSION, Document
from dlnet_cfg.intent.sheets.file import SheetFile
from dlnet_cfg.source.disk import DISK, Disk
from dlnet_cfg.source.document import Location, rejections
from dlnet_cfg.source.mistakes import MOST_MISTAKES, in_order, nearest
from dlnet_cfg.source.node import Node

_DEVICE_SECTIONS = ("switches", "hosts")
_ENTRY_SECTIONS = (*_DEVICE_SECTIONS, "links", "overrides", "waivers")
# Without one of these, the rest of its entry can still be checked.
_DETAILS = {("links", "speed"), ("links", "length"), ("overrides", "policy")}


def load_fabric(path: str | Path) -> Fabric:
    return resolve(load(path))


@collector_paused()
def load(path: str | Path, disk: Disk = DISK) -> Intent:
    """Reads and checks the files. With any mistake, those that `resolve` finds in the rest are raised too."""
    files, mistakes = includes.read(Path(path), disk)
    # A duplicate key hides whatever stood under it.
    refused: list[Location] = [(_section_at(files, duplicate.related[0].origin),) for duplicate in mistakes]
    document, root = _checked(without_overlaps(includes.merge(files), files, mistakes), mistakes, refused)
    if document.version is None:
        mistakes.add("`version` is missing", root.origin, f"Start the file with `version: {VERSION}`.")
    policies = []
    for file in files:
        if node := includes.sections(file).get("policy"):
            own, kept = _checked(replace(file.root, value={"policy": node}), mistakes, refused)
            if kept.entries():
                policies.append(layers.written(own.policy, node, node.source.rank))
    name = document.name or re.sub(r"[^\w-]+", "-", Path(path).stem).strip("-_") or "fabric"
    sheets = includes.read_sheets(Path(path), document, root, mistakes, disk)
    paths = (*dict.fromkeys(sheet.path for sheet in sheets.values()), *(file.path for file in files))
    intent = Intent(name, document, root, tuple(policies), sheets, paths, _digest(files, sheets.values()))
    if not mistakes:
        return intent
    try:
        resolve(replace(intent, gaps=_gaps(refused, document)))
    except InputError as error:
        mistakes += error.findings
    raise InputError(in_order(mistakes))


def _digest(files: list[includes.File], sheets: Iterable[SheetFile]) -> str:
    parts = [*(file.text for file in files), *(hashlib.sha256(sheet.data).hexdigest() for sheet in sheets)]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def _checked(root: Node, mistakes: Mistakes, refused: list[Location]) -> tuple[Document, Node]:
    """What the schema accepts of a tree. The rest is noted in `mistakes` and `refused`."""
    try:
        return Document.model_validate(root.plain()), root
    except ValidationError as error:
        mistakes += [rejection.finding for rejection in rejections(error, Document, root, RULE)]
        if error.error_count() > MOST_MISTAKES:
            raise InputError(in_order(mistakes)) from None
        locations = [each["loc"] for each in error.errors()]
    refused += locations
    root = _without(root, {_part(location) for location in locations})
    return Document.model_validate(root.plain()), root


def _part(location: Location) -> Location:
    """What to leave out for a mistake: a detail, an entry or a section."""
    if location[0:3:2] in _DETAILS and len(location) > (3 if location[0] == "overrides" else 2):
        return location[:3]
    return location[: 2 if location[0] in _ENTRY_SECTIONS else 1]


def _without(node: Node, parts: set[Location], at: Location = ()) -> Node:
    if len(at) == 3:
        return replace(node, value={}) if at in parts else node
    if isinstance(node.value, list):
        items = [(item, (*at, index)) for index, item in enumerate(node.value)]
        return replace(node, value=[_without(item, parts, place) for item, place in items if place not in parts])
    if isinstance(node.value, dict):
        # An override needs a policy, so that is emptied where anything else is removed.
        keys = [key for key in node.value if (*at, key) not in parts or (len(at) == 2 and key == "policy")]
        return replace(node, value={key: _without(node.value[key], parts, (*at, key)) for key in keys})
    return node


def _section_at(files: list[includes.File], origin: Origin) -> str:
    entries = next(file.root.entries() for file in files if str(file.path) == origin.file)
    above = (key for key, node in reversed(entries.items()) if node.key_origin[1:3] <= origin[1:3])
    return next(above, "include")


def _gaps(refused: list[Location], document: Document) -> Gaps:
    fields = Document.model_fields.keys()
    sections: set[str] = set()
    devices = []
    for location in refused:
        near = nearest(str(location[0]), fields)
        # A key like no other may have been meant for any section that is absent, and an include may hold anything.
        meant = fields - document.model_fields_set - {"topology"} if near is None else {near}
        meant = set(fields) if near == "include" else meant
        sections |= meant
        if near in _DEVICE_SECTIONS and len(location) > 1 and "[key]" not in location[:3]:
            devices.append(str(location[1]))
        elif meant.intersection((*_DEVICE_SECTIONS, "topology")):
            devices.append("*")
    return Gaps(frozenset(sections), tuple(devices))
