"""An including file's attempt to change or remove some of the devices of an included range."""

from collections.abc import Iterator
from dataclasses import replace

from dlnet_cfg.fabric import names
from dlnet_cfg.fabric.finding import Related
from dlnet_cfg.intent.includes import File
from dlnet_cfg.intent.inventory import MOST_DEVICES
from dlnet_cfg.intent.mistakes import Mistakes
from dlnet_cfg.source.node import Node

# Without this key an entry only makes sense over another.
_DEFINING_KEY = {"switches": "role", "hosts": "nic"}


def _expanded(entries: dict[str, Node]) -> Iterator[tuple[str, str]]:
    """Each name with its entry's key. A range that is malformed or too large is a mistake elsewhere."""
    left = MOST_DEVICES
    for key in entries:
        if len(key) <= names.LONGEST_NAME and names.size(key) <= left:
            left -= names.size(key)
            try:
                yield from ((name, key) for name in names.expand(key))
            except ValueError:
                continue


def _overlaps(section: str, entries: dict[str, Node], files: list[File]) -> dict[str, str]:
    """The keys of partial entries, each with that of the earlier entry that it cuts into."""
    first_rank = {
        key: file.root.source.rank
        for file in reversed(files)
        for key in file.root.entries().get(section, replace(file.root, value=None)).entries()
    }
    whole = {key: node for key, node in entries.items() if _DEFINING_KEY[section] in node.entries()}
    # A null under a key that an earlier file has is a removal.
    partial = {
        key: node for key, node in entries.items() if key not in whole and 0 < node.source.rank == first_rank[key]
    }
    owners = dict(_expanded(whole)) if partial else {}
    pairs = ((key, owners[name]) for name, key in _expanded(partial) if name in owners)
    return {key: owner for key, owner in pairs if first_rank[owner] < first_rank[key]}


def without_overlaps(root: Node, files: list[File], mistakes: Mistakes) -> Node:
    """Notes each as a mistake, and leaves it out, so that what it lacks is no further one."""
    sections = dict(root.entries())
    for section in _DEFINING_KEY:
        entries = sections[section].entries() if section in sections and len(files) > 1 else {}
        found = _overlaps(section, entries, files) if entries else {}
        for key, owner in found.items():
            message = f"`{key}` overlaps the included entry `{owner}`, which can only be changed as a whole"
            fix = (
                f"Give `{key}` an entry of its own in {entries[owner].source.file}. Or write `{owner}: null` here, "
                "and then a full entry for each device or range that stays."
            )
            mistakes.add(message, entries[key].key_origin, fix, Related(entries[owner].key_origin, "included here"))
        if found:
            kept = {key: node for key, node in entries.items() if key not in found}
            sections[section] = replace(sections[section], value=kept)
    return replace(root, value=sections)
