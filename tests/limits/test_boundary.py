"""Neither an include nor a sheet leads out of the work tree, now or in the base of a review."""

import pytest

from tests.support import cli
from tests.workflows.review.support import Repository

pytestmark = pytest.mark.slow

PRIVATE = "A Device,A Port,Z Device,Z Port\nprivate-text,1,private-text,2\n"


@pytest.mark.parametrize("entry", ["include: [base.yaml, '%s']", "include: base.yaml\nlinks: [{file: '%s'}]"])
@pytest.mark.parametrize("route", ["../private", "file", "chain", "folder/private", "deep/../../private", "ABSOLUTE"])
def test_it_is_refused_unread(tmp_path, entry, route):
    (tmp_path / "private").write_text(PRIVATE)
    (tmp_path / "a/b").mkdir(parents=True)
    repo = Repository(tmp_path / "repo")
    for name, target in {"file": "../private", "chain": "file", "folder": "..", "deep": "../a/b"}.items():
        (repo.folder / name).symlink_to(target)
    repo.intent.write_text(entry % route.replace("ABSOLUTE", str(tmp_path / "private")))
    now = cli("lint", repo.intent)
    (mistake,) = repo.commit().want("").data()["base"]["mistakes"]
    assert now.code == 2
    for said in (now.said, str(mistake)):
        assert "leads outside" in said
        assert "private-text" not in said
