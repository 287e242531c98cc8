"""Reads an intent and the files that it names, none of which may lie outside its work tree."""

import os
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, NoReturn

from dlnet_cfg.fabric import units
from dlnet_cfg.fabric.finding import InputError, Related
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.intent.mistakes import RULE, Mistakes
from dlnet_cfg.intent.schema import VERSION, Document
from dlnet_cfg.intent.sheets.file import SheetFile
from dlnet_cfg.source import tree
from dlnet_cfg.source.disk import DISK, Disk
from dlnet_cfg.source.mistakes import MOST_MISTAKES, in_order, shown, suggestion
from dlnet_cfg.source.node import Node
from dlnet_cfg.source.text import read_text

MOST_DEPTH = 16
MOST_FILES = 1000
MOST_NAMINGS = 5 * MOST_FILES  # several files may include the same one
MOST_TEXT = 64 << 20
MOST_VALUES = 4_000_000
MOST_SHEET_BYTES = 256 << 20

_LONGEST_PATH = 4096
_MOST_HINTED = 20  # a hint compares every name in a folder
_APPENDED = ("links", "overrides", "waivers")


class File(NamedTuple):
    path: Path  # as the user would type it from the working directory
    text: str
    root: Node


class _Boundary(NamedTuple):
    """The folder that no file may leave, and what to call it."""

    folder: Path
    name: str

    def check(self, path: Path, real: Path, origin: Origin) -> None:
        if not real.is_relative_to(self.folder) or ".git" in map(str.lower, real.relative_to(self.folder).parts):
            message = f"{path} leads outside the intent's {self.name}"
            raise InputError.of(RULE, message, origin, f"Keep the file itself, not a link to it, in {self.folder}.")


def work_tree(intent: Path) -> Path | None:
    """The top of the git work tree that holds an intent."""
    for path in (Path(os.path.normpath(intent.absolute())), DISK.real(intent)):
        for folder in path.parents:
            if os.path.lexists(folder / ".git"):
                return DISK.real(folder)
    return None


def _boundary(intent: Path) -> _Boundary:
    top = work_tree(intent)
    return _Boundary(top, "git work tree") if top else _Boundary(DISK.real(intent).parent, "folder")


def _check_is_file(disk: Disk, what: str, path: Path, naming: Path, endings: tuple[str, ...], origin: Origin) -> None:
    """A file with one of the `endings` may be suggested instead."""
    if not disk.is_file(path):
        names = disk.names(naming.parent) if endings else ()
        beside = sorted(name for name in names for end in endings if fnmatchcase(name, f"*.{end}"))
        near = suggestion(path.name, beside)
        fix = near if near.endswith("?") else "Give a file's path from the folder of the file that names it."
        problem = "is not a file" if disk.exists(path) else "does not exist"
        raise InputError.of(RULE, f"{what} {path} {problem}", origin, fix)


class _Reader:
    def __init__(self, intent: Path, disk: Disk) -> None:
        self._disk = disk
        self.boundary = _boundary(intent)
        self.files: list[File] = []
        self.mistakes = Mistakes()
        self.is_whole = True
        self._seen: set[Path] = set()
        self._namings = self._text = self._values = 0

    def read(self, path: Path, origin: Origin, chain: tuple[Path, ...] = ()) -> None:
        """`origin` names the file, and `chain` is the files whose includes led to it."""
        real = self._disk.real(path)
        self._count(real, origin)
        try:
            self._admit(path, real, origin, chain)
            if real in self._seen:
                return
            self._seen.add(real)
            text, root = self._parse(path, origin)
        except InputError as error:
            self.mistakes += error.findings
            self.is_whole = False
            return
        self._weigh(text, root, origin)
        for entry in root.entries()["include"].items() if "include" in root.entries() else ():
            if isinstance(entry.value, str) and 0 < len(entry.value) <= _LONGEST_PATH and entry.value.isprintable():
                self.read(_beside(self._disk, path, entry.value), entry.origin, (*chain, real))
            else:
                self.mistakes.add(f"include: {shown(entry.value)} is not a file's name", entry.origin, "Name a file.")
                self.is_whole = False
        root.source.rank = len(self.files)
        self.files.append(File(path, text, root))

    def _count(self, real: Path, origin: Origin) -> None:
        self._namings += 1
        if self._namings > MOST_NAMINGS or (len(self._seen) >= MOST_FILES and real not in self._seen):
            self._stop(f"includes may reach {MOST_FILES:,} files, and name them {MOST_NAMINGS:,} times", origin)

    def _weigh(self, text: str, root: Node, origin: Origin) -> None:
        self._text += len(text)
        self._values += root.source.values
        if self._text > MOST_TEXT or self._values > MOST_VALUES:
            self._stop(f"an intent's files may hold {units.size(MOST_TEXT)} and {MOST_VALUES:,} values in all", origin)

    def _stop(self, limit: str, origin: Origin) -> NoReturn:
        self.mistakes.add(f"{limit}, and this is beyond that", origin, "Use ranges, sheets and fewer files.")
        raise InputError(in_order(self.mistakes))

    def _admit(self, path: Path, real: Path, origin: Origin, chain: tuple[Path, ...]) -> None:
        self.boundary.check(path, real, origin)
        if real in chain:
            cycle = " -> ".join(file.name for file in (*chain[chain.index(real) :], real))
            raise InputError.of(RULE, f"the includes form a cycle: {cycle}", origin, "Remove one of them.")
        if len(chain) > MOST_DEPTH:
            message = f"includes may go {MOST_DEPTH} deep, and this is beyond that"
            raise InputError.of(RULE, message, origin, "Merge some of the files.")
        if chain:
            endings = ("y*ml",) if len(self.mistakes) < _MOST_HINTED else ()
            _check_is_file(self._disk, "the included", path, chain[-1], endings, origin)

    def _parse(self, path: Path, origin: Origin) -> tuple[str, Node]:
        text = read_text(path, RULE, tree.MOST_BYTES, self._disk)
        root, duplicates = tree.parse(text, str(path), RULE)
        self.mistakes += duplicates
        is_empty_include = root.value is None and origin.line
        if not isinstance(root.value, dict) and not is_empty_include:
            message = f"{path} is empty" if root.value is None else f"{path} is not an intent, which is a YAML mapping"
            raise InputError.of(RULE, message, root.origin, f"An intent starts with `version: {VERSION}`.")
        version = root.entries().get("version")
        if version and version.value != str(VERSION):
            message = f"the intent's version is {shown(version.value)}, and this release reads version {VERSION}"
            fix = f"Write `version: {VERSION}`; a file that was written for a later version needs a later dlnet-cfg."
            raise InputError.of(RULE, message, version.origin, fix)
        return text, root


def _beside(disk: Disk, including: Path, name: str) -> Path:
    """The path of an included file, as short as it can be while it leads to the same place."""
    target = disk.real(disk.real(including).parent / name)
    short = Path(os.path.normpath(including.parent / name))
    return short if disk.real(short) == target else Path(os.path.relpath(target))


def read(path: Path, disk: Disk) -> tuple[list[File], Mistakes]:
    """The files in merge order, and their duplicate keys. Raises InputError if one of them cannot be read."""
    reader = _Reader(path, disk)
    reader.read(path, Origin(str(path)))
    if not reader.is_whole:
        raise InputError(in_order(reader.mistakes))
    return reader.files, reader.mistakes


def read_sheets(intent: Path, document: Document, root: Node, mistakes: Mistakes, disk: Disk) -> dict[Node, SheetFile]:
    """The cabling sheets, by their entries in `links`. One that cannot be read is noted in `mistakes`."""
    boundary = _boundary(intent)
    sheets: dict[Node, SheetFile] = {}
    files: dict[Path, SheetFile] = {}
    named: dict[tuple[Path, str | None], Node] = {}
    total = 0
    for link, node in zip(document.links, root.find("links").items(), strict=False):
        if link.file is None or link.a or link.b:
            continue
        naming, origin = Path(node.find("file").source.file), node.at("file")
        if len(link.file) > _LONGEST_PATH:
            mistakes.add(f"file: {shown(link.file)} is not a file's name", origin, "Name a file.")
            continue
        path = _beside(disk, naming, link.file)
        real = disk.real(path)
        if (first := named.setdefault((real, link.sheet), node)) is not node:
            related = Related(first.at("file"), "first named here")
            mistakes.add(f"the cabling sheet {path} is named twice", origin, "Remove one of the entries.", related)
            continue
        try:
            boundary.check(path, real, origin)
            endings = ("csv", "tsv", "xlsx") if len(mistakes) < _MOST_HINTED else ()
            _check_is_file(disk, "the cabling sheet", path, disk.real(naming), endings, origin)
            if real not in files:
                files[real] = SheetFile.read(path, disk)
                total += len(files[real].data)
            sheets[node] = files[real]
        except InputError as error:
            mistakes += error.findings
        if total > MOST_SHEET_BYTES:
            message = f"an intent's cabling sheets may hold {units.size(MOST_SHEET_BYTES)} in all"
            raise InputError.of(RULE, message, origin, "Remove the columns that are not needed.")
        if len(mistakes) > MOST_MISTAKES:
            raise InputError(in_order(mistakes))
    return sheets


def _merged(base: Node | None, over: Node) -> Node:
    if base is None or not isinstance(base.value, dict) or not isinstance(over.value, dict):
        return over
    changed = {key: _merged(base.value.get(key), child) for key, child in over.value.items()}
    return replace(base, value=base.value | changed)


def sections(file: File) -> dict[str, Node]:
    """A heading with nothing under it, as when its entries are commented out, says nothing: only `null` removes."""
    entries = file.root.entries()
    return {key: node for key, node in entries.items() if node.value is not None or node.origin != node.key_origin}


def merge(files: list[File]) -> Node:
    """One tree of everything but the policies, which are merged later so that what they replace is remembered."""
    merged: dict[str, Node] = {}
    for file in files:
        for key, node in sections(file).items():
            base = merged.get(key)
            if key in _APPENDED and base and base.value is not None and isinstance(node.value, list):
                merged[key] = replace(base, value=base.value + node.value) if isinstance(base.value, list) else base
            elif key != "policy":
                merged[key] = _merged(base, node)
    return replace(files[-1].root, value=merged)
