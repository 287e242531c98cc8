"""Exports, read as their tools read them."""

import yaml

from tests.support import BASE, cli, intent


def export(folder, kind, text="", *more, base=BASE):
    return cli("export", kind, intent(folder, text, base), *more)


def documents(done):
    """PyYAML reads YAML 1.1, as Ansible and Kubernetes do."""
    assert done.code == 0, done.said
    return list(yaml.safe_load_all(done.out))


def is_noted(done, words):
    comments = " ".join(word for line in done.out.splitlines() if line.startswith("#") for word in line[1:].split())
    return words in comments and words in " ".join(done.err.split())


def written(folder, text):
    """An intent of its own, with the usual policy."""
    path = folder / "whole.yaml"
    path.write_text(BASE.read_text().partition("requirements:")[0] + text)
    return path
