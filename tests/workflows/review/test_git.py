"""Finding and reading the base."""

import hashlib
import shutil

import pytest

from dlnet_cfg.source import tree
from tests.support import BASE, TUNING, cli
from tests.workflows.review.support import NO_PFC, git, rules

FAULT = NO_PFC.format("Ethernet1/1")
SHEET = "a_device,a_port,b_device,b_port,speed,length\nleaf1,Ethernet9/1,leaf2,Ethernet9/1,400G,{}\n"
TUNED = ["queues.3.ecn.min"]


def settings(report):
    return [each["setting"] for each in report["settings"]]


def clone(repo, *options):
    folder = repo.folder.parent / "clone"
    repo.git("clone", "--quiet", *options, repo.folder.as_uri(), folder)
    return folder


def on_a_branch(repo):
    """A tuning, while main has moved on. Returns where they parted."""
    fork = repo.git("rev-parse", "HEAD")
    repo.edit("mtu: 9000", "mtu: 9100").commit().git("switch", "--create", "topic", fork)
    repo.want(TUNING).commit()
    return fork


def test_later_commits_on_main_are_not_shown_as_undone(repo):
    fork = on_a_branch(repo)
    assert settings(repo.data()) == TUNED
    assert f"{fork[:12]}, the merge base of `main`" in repo.review().said
    repo.git("merge", "--no-commit", "main")
    assert settings(repo.data()) == TUNED


def test_a_checkout_of_the_base_itself_is_pointed_out(repo):
    assert "Is the change checked out?" in repo.review().said
    assert "checked out" not in repo.commit().review(base="HEAD~").said


@pytest.mark.slow
def test_a_shallow_clone(repo):
    on_a_branch(repo)
    folder = clone(repo, "--depth=1")
    done = repo.review(base="origin/main", path=folder / "intent.yaml")
    assert done.code == 2
    assert "fetch-depth: 0" in done.said
    git(folder, "fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
    done = repo.review(base="origin/main", path=folder / "intent.yaml")
    assert done.code == 0
    assert "the tip of `origin/main`, since this clone is too shallow" in done.said


@pytest.mark.slow
def test_a_pull_requests_merge_commit_needs_no_history(repo):
    on_a_branch(repo)
    repo.git("merge", "--no-edit", "main")
    report = repo.data(base="origin/main", path=clone(repo, "--depth=1", "--no-single-branch") / "intent.yaml")
    assert (report["base"]["chosen_as"], settings(report)) == ("merge-base", TUNED)


@pytest.mark.slow
def test_a_partial_clone_is_not_filled_in(repo):
    on_a_branch(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    folder = clone(repo, "--filter=blob:none")
    packs = sorted(folder.glob(".git/objects/pack/*"))
    done = repo.review(base="origin/main", path=folder / "intent.yaml")
    assert done.code == 2
    assert "this clone lacks intent.yaml" in done.said
    assert sorted(folder.glob(".git/objects/pack/*")) == packs


def test_a_new_file(repo):
    (repo.folder / "other.yaml").write_text(f"include: [base.yaml]\n{FAULT}")
    report = repo.data(path=repo.folder / "other.yaml")
    assert (report["base"]["status"], len(report["devices"]["added"])) == ("absent", 8)
    assert rules(report, "new") == ["pfc-missing-on-hop"]


@pytest.mark.parametrize("staged", [True, False])
def test_a_renamed_file(repo, staged):
    (repo.folder / "pods").mkdir()
    moved = repo.edit("256KiB", "300KiB").folder.joinpath("base.yaml").rename(repo.folder / "pods/a.yaml")
    if staged:
        repo.git("add", "--all")
        (repo.folder / "base.yaml").write_text("# another file has taken the name\n")
    report = repo.data(path=moved)
    assert (report["base"]["renamed_from"], settings(report)) == ("base.yaml", TUNED)


def test_a_base_that_does_not_load_excuses_nothing(repo):
    done = repo.want(f"{FAULT}\npolcy: {{}}").commit().want(FAULT).review()
    assert done.code == 1
    assert "The base does not load" in done.said
    assert "polcy" in done.said


def test_a_head_that_does_not_load(repo):
    (repo.folder / "base.yaml").unlink()
    done = repo.review("--format", "markdown")
    assert done.code == 2
    assert "base.yaml does not exist" in done.out


@pytest.mark.parametrize("ref", ["mian", "--output=x", "-h", "^main", "main..main", "main:base.yaml", "", "0" * 40])
def test_a_ref_that_names_no_commit(repo, ref):
    done = repo.review(base=ref)
    assert done.code == 2
    assert "names no commit" in done.said


def test_no_git_and_no_repository(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git cannot be run" in repo.review().said
    shutil.rmtree(repo.folder / ".git")
    done = repo.review()
    assert done.code == 2
    assert "is not in a git repository" in done.said


@pytest.mark.slow
def test_from_a_subfolder_of_a_linked_work_tree_behind_a_link(repo, tmp_path, monkeypatch):
    repo.git("worktree", "add", "--quiet", tmp_path / "second")
    (tmp_path / "second/sub").mkdir()
    (tmp_path / "link").symlink_to("second")
    (tmp_path / "second/intent.yaml").write_text(f"include: [base.yaml]\n{TUNING}")
    monkeypatch.chdir(tmp_path / "second/sub")
    monkeypatch.setenv("GIT_DIR", ".git")  # as in a hook
    assert settings(repo.data(path="../intent.yaml")) == TUNED
    assert settings(repo.data(path=tmp_path / "link/intent.yaml")) == TUNED


@pytest.mark.slow
def test_line_ends_that_git_converts_change_nothing(repo):
    (repo.folder / "cables.csv").write_text(SHEET.format("3m"))
    folder = clone(repo.want("links: [{file: cables.csv}]").commit(), "--config", "core.autocrlf=true")
    assert b"\r\n" in (folder / "cables.csv").read_bytes()
    assert repo.data(path=folder / "intent.yaml")["changes_nothing"]


@pytest.mark.slow
def test_a_sheet_in_git_lfs(repo):
    sheet, old = repo.folder / "cables.csv", SHEET.format("3m").encode()
    digest = hashlib.sha256(old).hexdigest()
    sheet.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(old)}\n")
    assert "git lfs pull" in repo.want("links: [{file: cables.csv}]").commit().review().said
    sheet.write_bytes(old)
    assert repo.data()["changes_nothing"]
    sheet.write_text(SHEET.format("5m"))
    assert "git lfs fetch" in repo.review().said
    store = repo.folder / ".git/lfs/objects" / digest[:2] / digest[2:4]
    store.mkdir(parents=True)
    (store / digest).write_bytes(old)
    assert "length 3 to 5 m on 1 link" in repo.review().said


@pytest.mark.slow
def test_an_include_from_a_submodule(repo):
    site = repo.folder / "site"
    repo.git("init", "--quiet", site)
    (repo.folder / "base.yaml").rename(site / "base.yaml")
    git(site, "add", "--all")
    git(site, "commit", "--message=Start")
    repo.intent.write_text("include: [site/base.yaml]\n")
    assert settings(repo.commit().edit("256KiB", "300KiB", "site/base.yaml").data()) == TUNED


def test_links_are_followed_as_they_were_in_the_commit(repo):
    link = repo.folder / "current.yaml"
    (repo.folder / "next.yaml").write_text(BASE.read_text().replace("256KiB", "300KiB"))
    link.symlink_to("base.yaml")
    repo.intent.write_text("include: [current.yaml]\n")
    repo.commit()
    link.unlink()
    link.symlink_to("next.yaml")
    assert settings(repo.data()) == TUNED


@pytest.mark.parametrize(
    ("target", "problem"),
    [("../outside.yaml", "leads outside"), (".git/config", "leads outside"), ("link.yaml", "is not a file")],
)
def test_the_base_keeps_to_the_work_tree(repo, tmp_path, target, problem):
    (tmp_path / "outside.yaml").write_text(BASE.read_text())
    (repo.folder / "link.yaml").symlink_to(target)
    repo.intent.write_text("include: [link.yaml]\n")
    (mistake,) = repo.commit().want("").data()["base"]["mistakes"]
    assert problem in mistake["message"]


def test_the_base_keeps_to_the_size_limit(repo, monkeypatch):
    repo.want("#" * 200_000).commit().want("")
    monkeypatch.setattr(tree, "MOST_BYTES", 100_000)
    assert "is larger than the limit" in repo.review().said


@pytest.mark.slow
def test_git_runs_no_program_of_the_repositorys(repo, tmp_path):
    program, mark = tmp_path / "program", tmp_path / "ran"
    program.write_text(f"#!/bin/sh\ntouch {mark}\n")
    program.chmod(0o755)
    (repo.folder / ".gitattributes").write_text("* filter=x diff=x\n")
    repo.commit().git("mv", "base.yaml", "moved.yaml")
    for key in ("filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external", "core.fsmonitor"):
        repo.git("config", key, program)
    repo.edit("256KiB", "300KiB", "moved.yaml")
    assert settings(cli("review", repo.folder / "moved.yaml", "--base=main", "--format=json").json) == TUNED
    assert not mark.exists()
    repo.git("status")
    assert mark.exists()
