"""A git repository with an intent in it."""

import subprocess
from textwrap import dedent

from tests.support import BASE, cli, intent

NO_PFC = "overrides: [{{match: {{devices: leaf1, ports: '{}'}}, policy: {{classes: {{roce: {{pfc: false}}}}}}}}]"


def git(folder, *arguments):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.net"]
    done = subprocess.run(["git", *author, "-C", folder, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Repository:
    """`intent.yaml` includes `base.yaml`."""

    def __init__(self, folder, text="", base=BASE):
        folder.mkdir(exist_ok=True)
        self.folder, self.intent = folder, intent(folder, text, base)
        self.git("init", "--quiet", "--template=", "--initial-branch=main")

    def git(self, *arguments):
        return git(self.folder, *arguments)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self

    def want(self, text):
        self.intent.write_text(f"include: [base.yaml]\n{dedent(text)}\n")
        return self

    def edit(self, old, new, name="base.yaml"):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))
        return self

    def review(self, *more, base="main", path=None):
        return cli("review", path or self.intent, f"--base={base}", *more)

    def data(self, **options):
        return self.review("--format", "json", **options).json


def rules(report, status):
    """Leaves out what is only for information."""
    found = [each for each in report["findings"] if each["status"] == status] if status != "fixed" else report["fixed"]
    return [each["rule"] for each in found if each["severity"] != "info"]
