"""What an exporter makes, and how it is saved."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dlnet_cfg.fabric.finding import Finding
from dlnet_cfg.fabric.model import Fabric
from dlnet_cfg.source.files import save
from dlnet_cfg.workflows.export.notes import Notes
from dlnet_cfg.workflows.scope import refuse_errors

_INSIDE = re.compile(r"\w[^/\0]*(/\w[^/\0]*)*")


@dataclass(frozen=True)
class Export:
    text: str  # what is printed; for a kind of one file, that file
    notes: Notes
    files: Mapping[str, str] = field(default_factory=dict)  # for a kind of several, by path in the folder
    findings: tuple[Finding, ...] = ()  # the warnings that did not stop it

    def write(self, out: Path, kind: str) -> None:
        """Each kind has a manifest of its own, so that several can share a folder."""
        if not self.files:
            save(out, self.text)
            return
        from dlnet_cfg.workflows import output_folder

        manifest = output_folder.Manifest(f".dlnet-{kind}.json", _listed)
        listing = json.dumps({"version": 1, "files": list(self.files)}, indent=1) + "\n"
        output_folder.write(out, {**self.files, manifest.name: listing}, manifest)


def _listed(manifest: Any) -> Iterable[str]:
    return filter(_INSIDE.fullmatch, manifest["files"])


def vetted(fabric: Fabric) -> tuple[Finding, ...]:
    """The linter's warnings. Raises RefusalError on its errors."""
    from dlnet_cfg.lint import lint

    findings = lint(fabric).findings
    refuse_errors(findings)
    return findings
