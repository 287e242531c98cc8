"""Whether a host's installed script does what a compiled one does, whichever release wrote it."""

import hashlib
import re

_PROGRAM = "\nset -u\n"  # above this line are the settings, and below it what applies them
_SEAL = "# The checksum of the program and its unit, by which an audit tells an edit from another release: "
_PROFILE = re.compile(r"^(profile_[0-9]+)\(\) \{\n(.*?)^\}$", re.MULTILINE | re.DOTALL)
_CALL = re.compile(r"\bprofile_[0-9]+\b")
_KEPT = re.compile(r"\w+=''")


def _statements(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def _checksum(script: str, unit: str) -> str:
    """Later releases must agree on this, so it may never change."""
    statements = (*_statements(script.partition(_PROGRAM)[2]), *_statements(unit))
    return hashlib.sha256("\n".join(statements).encode()).hexdigest()[:16]


def sealed(script: str, unit: str) -> str:
    return f"{script}\n{_SEAL}{_checksum(script, unit)}\n"


def _request(script: str) -> list[str]:
    """Each port has its profile's values in place of its number, since equal ports may or may not share one."""
    settings = script.partition(_PROGRAM)[0]
    profiles = {
        name: "; ".join(sorted(line for line in _statements(body) if not _KEPT.fullmatch(line)))
        for name, body in _PROFILE.findall(settings)
    }
    rest = _statements(_PROFILE.sub("", settings))
    return [_CALL.sub(lambda call: profiles.get(call[0], call[0]), line) for line in rest]


def does_the_same(installed: tuple[str, str], compiled: tuple[str, str]) -> bool:
    """Of two scripts, each with its unit: they ask for the same settings, and no one has edited the installed one."""
    checksum, script = _checksum(*installed), installed[0]
    is_unedited = checksum == _checksum(*compiled) or f"\n{_SEAL}{checksum}\n" in script
    return is_unedited and _request(script) == _request(compiled[0])
