import ast

from dlnet_cfg.platforms.driver import Driver
from dlnet_cfg.platforms.reader import Reader
from tests.support import ROOT

PACKAGE = ROOT / "dlnet_cfg"


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def test_a_reader_offers_nothing_that_writes():
    assert public(Reader) <= {"read", "startup", "pending", "neighbours", "nics", "probe", "inspect", "close"}


def test_the_audit_connects_in_one_place_and_calls_only_a_reader_there():
    files = [PACKAGE / "cli/audit.py", *PACKAGE.glob("workflows/audit/*.py")]
    files += [PACKAGE / f"drift/{name}.py" for name in ("visit", "snapshot", "shards")]
    used = {
        path.name: {node.attr for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Attribute)}
        for path in files
    }
    assert [name for name, attributes in used.items() if attributes & {"connector", "driver"}] == ["visit.py"]
    assert used["visit.py"] & public(Driver) <= public(Reader)
