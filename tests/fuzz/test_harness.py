import random

import pytest

from tests.fuzz.mutator import Mutator
from tests.fuzz.seeds import from_lab
from tests.fuzz.targets import TARGETS, attempt

MOST_SEEDS = 6


@pytest.fixture(autouse=True)
def _in_scratch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_gets_a_result_from_its_seeds_and_the_mutator_changes_them(name):
    target = TARGETS[name]
    seeds = target.seeds()[:MOST_SEEDS]
    results = [attempt(target, seed) for seed in seeds]
    assert any(results)
    mutator = Mutator(random.Random(0), seeds)
    assert len({mutator.mutated(seeds[0]) for _ in range(20)}) > 2


@pytest.mark.slow
def test_a_lab_gives_seeds_that_its_targets_read(tmp_path):
    read = {name for name, seed in from_lab(tmp_path / "site") if attempt(TARGETS[name], seed)}
    assert read >= {"inventory", "history", *(name for name in TARGETS if name.endswith(("-config", "-health")))}
