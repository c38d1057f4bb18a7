"""Models of bugs that people have reported in other projects, and their correct twins."""

import numpy as np
import pytest
from scipy import special, stats

import montmort as mm

t = mm.testing


def orders(rng, items, count):
    return rng.permuted(np.tile(np.arange(items), (count, 1)), axis=1)


def shared_seed(rng, values, workers, batch, size):
    """Each worker yields the same batches."""
    batches = rng.integers(values, size=(size // (workers * batch), 1, batch))
    return np.repeat(batches, workers, axis=1).ravel()


def even_orders(rng):
    p = orders(rng, 12, 20_000)
    odd = np.triu(p[:, :, None] > p[:, None, :]).sum(axis=(1, 2)) % 2 == 1
    p[odd, :2] = p[odd, 1::-1]
    return p


def same_batches(rng):
    batches = rng.permutation(1024).reshape(32, 32)
    return [batches[rng.permutation(32)].ravel() for _ in range(20)]


def shards_and_buffer(rng, count=10, items=10_000, shard=100, held=100):
    stream = (orders(rng, items // shard, count)[:, :, None] * shard + np.arange(shard)).reshape(
        count, -1
    )
    buffer, out, rows = stream[:, :held].copy(), np.empty_like(stream), np.arange(count)
    for i in range(items - held):
        slot = rng.integers(held, size=count)
        out[:, i], buffer[rows, slot] = buffer[rows, slot], stream[:, held + i]
    out[:, -held:] = rng.permuted(buffer, axis=1)
    return out


def copied_resamples(rng):
    x = rng.integers(1000, size=(200, 1000))
    x[1::10] = x[0::10]
    return x


def tokens(rng, top_p):
    p = special.softmax(rng.permutation(-1.1 * np.log(np.arange(1, 50_001))).astype("float32"))
    ranked = np.argsort(-p)
    kept = ranked[: np.searchsorted(np.cumsum(p[ranked], dtype=float), top_p) + 1]
    weights = p[kept].astype(float)
    return t.follows(rng.choice(kept, 2000, p=weights / weights.sum()), mm.Categorical(p))


def next_tokens(rng, temperature):
    logits = rng.normal(scale=2, size=(20_000, 50))
    drawn = np.argmax(logits / temperature + rng.gumbel(size=logits.shape), axis=1)
    return t.is_sampled_from(drawn, special.softmax(logits, axis=1))


def bfloat16(x):
    bits = x.astype(np.float32).view(np.uint32)
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) & 0xFFFF0000).view(np.float32)


def reservoir(rng, slack):
    kept = np.tile(np.arange(3), (20_000, 1))
    for item in range(3, 10):
        slot = rng.integers(item + 1 - slack, size=len(kept))
        kept[slot < 3, slot[slot < 3]] = item
    return kept


def weighted(rng, right):
    w, u = np.arange(1.0, 7), rng.random((20_000, 6))
    keys = u ** (1 / w) if right else u * w
    return t.are_subsets(np.argsort(-keys)[:, :2], population=6, size=2, weights=w)


def gaussian(rng, transpose):
    covariance = np.array([[2, 0.9], [0.9, 1]])
    root = np.linalg.cholesky(covariance)
    samples = rng.normal(size=(5000, 2)) @ (root if transpose else root.T)
    return t.follows(samples, stats.multivariate_normal([0, 0], covariance))


def pairs(rng):
    return [rng.choice(20, 2, replace=False).tolist() for _ in range(20_000)]


coin, die, normal = mm.DiscreteUniform(n=2), mm.DiscreteUniform(n=6), stats.norm()

CASES = [
    # Dependence
    ("four workers share a seed", False, lambda r: t.follows(shared_seed(r, 2, 4, 10, 8000), coin)),
    (
        "a stream that starts again",
        False,
        lambda r: t.follows(np.tile(r.poisson(4, 50_000), 2), mm.Poisson(rate=4)),
    ),
    ("a die that counts", False, lambda r: t.follows(np.arange(60_000) % 6, die)),
    (
        "counts that fit too well",
        False,
        lambda r: t.follows(dict.fromkeys(range(100), 1000), mm.DiscreteUniform(n=100)),
    ),
    (
        "never twice running",
        False,
        lambda r: t.follows(
            np.cumsum(r.integers(1, 2**15, 2 * 10**6)) % 2**15, mm.DiscreteUniform(n=2**15)
        ),
    ),
    (
        "samples that the user sorted",
        True,
        lambda r: t.follows(np.sort(r.poisson(4, 10**5)), mm.Poisson(rate=4)),
    ),
    ("related seeds", False, lambda r: t.are_independent(*(r.random((10**4, 1)) * [3, 5] % 1).T)),
    (
        "one stream, shifted",
        False,
        lambda r: t.are_independent((x := r.integers(10, size=5007))[:-7], x[7:]),
    ),
    (
        "spawned streams",
        True,
        lambda r: t.are_independent(*(g.integers(10, size=5000) for g in r.spawn(8))),
    ),
    # Shuffles and bootstraps
    ("each order twice", False, lambda r: t.is_shuffled(np.repeat(orders(r, 52, 5000), 2, axis=0))),
    ("even orders only", False, lambda r: t.is_shuffled(even_orders(r))),
    ("the same batches each epoch", False, lambda r: t.is_shuffled(same_batches(r))),
    ("shards and a small buffer", False, lambda r: t.is_shuffled(shards_and_buffer(r))),
    (
        "a balanced bootstrap",
        False,
        lambda r: t.is_bootstrap(
            r.permutation(np.tile(np.arange(1000), 200)).reshape(200, -1), rows=1000
        ),
    ),
    ("copied resamples", False, lambda r: t.is_bootstrap(copied_resamples(r), rows=1000)),
    # Tails and lattices
    (
        "one wild value",
        False,
        lambda r: t.follows(np.append(r.normal(size=10**6), -2000.0), normal),
    ),
    ("odd values only", False, lambda r: t.follows(r.geometric(1e-6, 10**5) | 1, stats.geom(1e-6))),
    (
        "a clipped tail",
        False,
        lambda r: t.follows(np.minimum(r.zipf(1.1, 10**5), 2**21), stats.zipf(1.1)),
    ),
    ("a stray top-p", False, lambda r: tokens(r, 0.95)),
    ("every token", True, lambda r: tokens(r, 2)),
    ("a wrong temperature", False, lambda r: next_tokens(r, 1.15)),
    ("the right temperature", True, lambda r: next_tokens(r, 1)),
    # Rounding
    (
        "no noise at all",
        False,
        lambda r: t.follows(np.full(10**5, 4e6, np.float32), stats.laplace(4e6, 1)),
    ),
    (
        "a coin for noise",
        False,
        lambda r: t.follows(1e7 + r.integers(2, size=10**5).astype(float), stats.laplace(1e7, 1)),
    ),
    (
        "float16 as a list",
        True,
        lambda r: t.follows(r.normal(size=10**4).astype("float16").tolist(), normal),
    ),
    ("bfloat16", True, lambda r: t.follows(bfloat16(r.normal(size=10**4)), normal)),
    (
        "float32 through text",
        True,
        lambda r: t.follows(
            [float(str(x)) for x in r.normal(1e5, 1, 10**4).astype("float32")], stats.norm(1e5, 1)
        ),
    ),
    # Subsets, vectors and labels
    (
        "a reservoir, off by one",
        False,
        lambda r: t.are_subsets(reservoir(r, 1), population=10, size=3),
    ),
    ("a reservoir", True, lambda r: t.are_subsets(reservoir(r, 0), population=10, size=3)),
    ("keys times weights", False, lambda r: weighted(r, False)),
    ("keys to the power of weights", True, lambda r: weighted(r, True)),
    ("a transposed root", False, lambda r: gaussian(r, True)),
    ("a Cholesky root", True, lambda r: gaussian(r, False)),
    (
        "equal sets",
        True,
        lambda r: t.same_law([set(p) for p in pairs(r)], [{min(p), max(p)} for p in pairs(r)]),
    ),
]


@pytest.mark.parametrize(("name", "must_pass", "check"), CASES, ids=[case[0] for case in CASES])
def test_the_verdict(name, must_pass, check, rng):
    assert check(rng).passed == must_pass
