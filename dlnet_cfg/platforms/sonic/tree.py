"""CONFIG_DB: tables of rows of fields."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin

Row = dict[str, Any]
Tables = dict[str, dict[str, Row]]
Path = tuple[str, ...]  # table, row and field, or the first of them

OURS = "DLNET"
# The table that each field of PORT_QOS_MAP or QUEUE refers to.
REFERENCES = {
    "dscp_to_tc_map": "DSCP_TO_TC_MAP",
    "dot1p_to_tc_map": "DOT1P_TO_TC_MAP",
    "tc_to_queue_map": "TC_TO_QUEUE_MAP",
    "tc_to_pg_map": "TC_TO_PRIORITY_GROUP_MAP",
    "pfc_to_queue_map": "MAP_PFC_PRIORITY_TO_QUEUE",
    "pfc_to_pg_map": "PFC_PRIORITY_TO_PRIORITY_GROUP_MAP",
    "tc_to_dscp_map": "TC_TO_DSCP_MAP",
    "scheduler": "SCHEDULER",
    "wred_profile": "WRED_PROFILE",
}
POLLING = ("FLEX_COUNTER_TABLE", "PFCWD", "FLEX_COUNTER_STATUS")
GENERATED = re.compile(r"pg_lossless_([0-9]{1,7})_([0-9]{1,6})m(?:_\w+)?_profile")
_BY_PORT = ("PORT", "PORT_QOS_MAP", "QUEUE", "PFC_WD", "BUFFER_PG", "BUFFER_QUEUE")
_SPAN = re.compile(r"([0-9]{1,2})(?:-([0-9]{1,2}))?")


def referent(value: object) -> str:
    """The name in a reference, which releases before 202111 write as [TABLE|name]."""
    text = str(value)
    return text[1:-1].partition("|")[2] if text.startswith("[") and text.endswith("]") else text


def subjects(key: str) -> Iterator[str]:
    """The single keys that a key stands for: Ethernet0,Ethernet4|3-4 has four."""
    ports, bar, indices = key.partition("|")
    span = _SPAN.fullmatch(indices)
    tails = [f"|{n}" for n in range(int(span[1]), int(span[2] or span[1]) + 1)] if span else [bar + indices]
    return (port.strip() + tail for port in ports.split(",") for tail in tails)


def copied(tables: Tables) -> Tables:
    return {table: {key: dict(row) for key, row in rows.items()} for table, rows in tables.items()}


def _is_generated(table: str, key: str, row: Row) -> bool:
    name = key if table == "BUFFER_PROFILE" else referent(row.get("profile")) if table == "BUFFER_PG" else ""
    return bool(GENERATED.fullmatch(name))


def written(tables: Tables) -> Tables:
    """Without the rows that the switch's buffer manager writes."""
    return {
        table: kept
        for table, rows in tables.items()
        if (kept := {key: row for key, row in rows.items() if not _is_generated(table, key, row)})
    }


def digest(tables: Tables) -> str:
    return hashlib.sha256(json.dumps(written(tables), sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Config:
    tables: Tables = field(repr=False)  # some hold passwords
    file: Origin
    places: Mapping[Path, Origin] = field(default_factory=dict, repr=False)
    release: str | None = None  # as `show version` gives it

    def row(self, table: str, key: str) -> Row:
        return self.tables.get(table, {}).get(key, {})

    def origin(self, path: Path) -> Origin:
        """Of the nearest thing that the file has."""
        while path and path not in self.places:
            path = path[:-1]
        return self.places.get(path, self.file)

    @property
    def metadata(self) -> Row:
        return self.row("DEVICE_METADATA", "localhost")

    @cached_property
    def is_whole(self) -> bool:
        """A switch's own dump, as against a file that is meant to be merged into one."""
        return any("lanes" in row for row in self.tables.get("PORT", {}).values())

    @cached_property
    def _keys(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        for table in _BY_PORT:
            for key in self.tables.get(table, ()):
                for subject in subjects(key):
                    found.setdefault((table, subject), []).append(key)
        return found

    def keys(self, table: str, subject: str) -> list[str]:
        """The rows that cover a port, or one `port|index`."""
        return self._keys.get((table, subject), [])

    def fields(self, table: str, subject: str) -> Row:
        return {name: value for key in self.keys(table, subject) for name, value in self.row(table, key).items()}

    def path(self, table: str, subject: str, name: str) -> Path:
        """Where a field is, or would be."""
        rows = self.keys(table, subject)
        holders = [key for key in rows if name in self.row(table, key)] or rows
        return (table, holders[-1], name) if holders else ("PORT", subject.partition("|")[0])

    @cached_property
    def ports(self) -> list[str]:
        names = {subject.partition("|")[0] for _, subject in self._keys}
        names.update(name for row in self.tables.get("CABLE_LENGTH", {}).values() for name in row if not self.is_whole)
        if self.is_whole:
            names &= self.tables["PORT"].keys()
        return sorted((name for name in names if re.fullmatch(r"Ethernet[0-9/]+", name)), key=natural)

    def missing(self, row: Row) -> list[str]:
        """The objects that a row names and a whole dump lacks, as TABLE|name."""
        named = ((REFERENCES[name], referent(value)) for name, value in row.items() if name in REFERENCES)
        return [f"{table}|{key}" for table, key in named if self.is_whole and key not in self.tables.get(table, ())]

    def is_up(self, port: str) -> bool:
        return self.row("PORT", port).get("admin_status") == "up"

    def groups(self, table: str, member: str) -> list[str]:
        """The port-channels or VLANs that a port is in, by their table of members."""
        return [key.partition("|")[0] for key in self.tables.get(table, ()) if key.partition("|")[2] == member]

    @property
    def watchdog_is_blind(self) -> bool:
        """It sees a storm only in counters that are polled."""
        table, key, name = POLLING
        return self.row(table, key).get(name) == "disable"

    @property
    def is_dynamic(self) -> bool:
        model = self.metadata.get("buffer_model")
        return model == "dynamic" if model else "DEFAULT_LOSSLESS_BUFFER_PARAMETER" in self.tables
