"""Small graphs, and a deadlock search that walks every shortest path."""

import random
from collections import Counter, defaultdict
from itertools import combinations, product

from dlnet_cfg.physics.deadlock import Mesh


def neighbours(links):
    around = defaultdict(set)
    for a, b in links:
        around[a].add(b)
        around[b].add(a)
    return around


def mesh(links, endpoints, lossy=()):
    def frozen(some, also=()):
        around = neighbours(some)
        return {v: frozenset(around[v]) for v in {*around, *also}}

    doubled = [link for link, count in Counter(map(frozenset, links)).items() if count > 1]
    return Mesh(frozen(links, endpoints), frozenset(endpoints), frozen(lossy), frozen(doubled))


def clos(leaves, spines):
    return list(product(range(leaves), range(leaves, leaves + spines)))


def waits(links, endpoints, lossy=()):
    """Each (u, v, w) that some shortest path between two endpoints takes over lossless links."""
    around, found = neighbours(links), set()
    for source in endpoints:
        paths, seen = [(source,)], {source}
        while paths := [(*path, v) for path in paths for v in around[path[-1]] if v not in seen]:
            seen.update(path[-1] for path in paths)
            for path in (path for path in paths if path[-1] in endpoints):
                found.update(zip(path, path[1:], path[2:], strict=False))
    return {(u, v, w) for u, v, w in found if {u, v} not in lossy and {v, w} not in lossy}


def deadlocks(links, endpoints, lossy=()):
    left = waits(links, endpoints, lossy)
    while True:
        waiting = {(u, v) for u, v, _ in left}
        rest = {(u, v, w) for u, v, w in left if (v, w) in waiting}
        if rest == left:
            return bool(left)
        left = rest


def deadlocks_after_one_failure(links, endpoints, lossy=()):
    return any(deadlocks(links[:at] + links[at + 1 :], endpoints, lossy) for at in range(len(links))) or any(
        deadlocks([link for link in links if v not in link], set(endpoints) - {v}, lossy) for v in neighbours(links)
    )


def at_random(seed):
    """Links (some doubled), endpoints and lossy links: any graph, or a Clos that is a little out of shape."""
    rng = random.Random(seed)
    leaves, spines = rng.randint(2, 7), rng.randint(1, 6)
    size = leaves + spines
    if seed % 3 == 0:
        links = [link for link in combinations(range(size), 2) if rng.random() < 2.6 / size]
        endpoints = {v for v in range(size) if rng.random() < 0.6}
    else:
        missing = rng.choice([0.03, 0.15, 0.4])
        links = [link for link in clos(leaves, spines) if rng.random() > missing]
        links += [tuple(rng.sample(range(size), 2)) for _ in range(rng.choice([0, 0, 1, 2]))]
        endpoints = {v for v in range(size) if rng.random() < (0.9 if v < leaves else 0.1)}
    links += [link for link in links if rng.random() < 0.1]
    return links, endpoints, [set(link) for link in links if rng.random() < 0.04]
