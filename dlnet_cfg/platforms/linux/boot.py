"""Whether a host's installed script asks for what a compiled one does, however the two are written."""

import re

_PROGRAM = "\nset -u\n"  # above this line are the settings, and below it what applies them
_PROFILE = re.compile(r"^(profile_[0-9]+)\(\) \{\n(.*?)^\}$", re.MULTILINE | re.DOTALL)
_CALL = re.compile(r"\bprofile_[0-9]+\b")
_KEPT = re.compile(r"\w+=''")


def statements(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def program(script: str) -> list[str]:
    return statements(script.partition(_PROGRAM)[2])


def request(script: str) -> list[str]:
    """Each port has its profile's values in place of its number, since equal ports may or may not share one."""
    settings = script.partition(_PROGRAM)[0]
    profiles = {
        name: "; ".join(sorted(line for line in statements(body) if not _KEPT.fullmatch(line)))
        for name, body in _PROFILE.findall(settings)
    }
    rest = statements(_PROFILE.sub("", settings))
    return [_CALL.sub(lambda call: profiles.get(call[0], call[0]), line) for line in rest]
