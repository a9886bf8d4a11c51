from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, minimize

from vocrec.learning import constraints as module
from vocrec.learning.constraints import ConstraintCache, Constraints, Prior
from vocrec.learning.latent import alternate

LENGTH, USED = 64, 6


def constraints_of(rows, examples, notes):
    padded = np.pad(np.int8(rows), [(0, 0), (0, LENGTH - np.shape(rows)[1])])
    ones = np.ones(len(rows), np.float32)
    return Constraints(padded, ones, ones, np.array(examples), np.array(notes)[:, None])


def prior_of(variance=1.0):
    return Prior(np.zeros(LENGTH), np.full(LENGTH, variance), np.full(LENGTH, -np.inf))


def qp_solution(given, prior, c):
    """Over the weights and a slack for each example."""
    examples, firsts, owners = np.unique(given.examples, return_index=True, return_inverse=True)
    means, variances, costs = prior.means[:USED], prior.variances[:USED], c * given.costs[firsts]
    result = minimize(
        lambda z: np.sum((z[:USED] - means) ** 2 / variances) / 2 + costs @ z[USED:],
        np.ones(USED + len(examples)),
        method="SLSQP",
        bounds=Bounds(np.append(prior.lower[:USED], 0 * examples)),
        constraints=LinearConstraint(
            np.hstack([given.rows[:, :USED], np.eye(len(examples))[owners]]), given.margins
        ),
        options={"ftol": 1e-12, "maxiter": 500},
    )
    return result.x[:USED]


@pytest.mark.parametrize("seed", range(4))
def test_the_solver_reaches_the_optimum_of_the_quadratic_program(
    instruction_set, monkeypatch, seed
):
    monkeypatch.setattr(module, "MOST_SWEEPS", (2000, 5))
    rng = np.random.default_rng(seed)
    examples = rng.integers(-5, 12, 40)
    given = constraints_of(rng.integers(-4, 6, (40, USED)), examples, range(40))
    given = replace(given, margins=rng.uniform(0, 2, 40), costs=1.0 + examples % 3)
    prior = Prior(rng.normal(0, 0.1, LENGTH), rng.uniform(0.1, 2, LENGTH), prior_of().lower)
    prior.lower[:2] = 0.4
    cache = ConstraintCache(50, LENGTH, 1)
    cache.add(given[:25], np.zeros(25))
    cache.solve(prior, 1.0)  # from which it goes on
    cache.add(given, np.zeros(40))
    weights = cache.solve(prior, 0.05, tolerance=1e-6)
    assert weights[:USED] == pytest.approx(qp_solution(given, prior, 0.05), abs=2e-3)
    assert weights[:2].min() == np.float32(0.4)


def test_a_full_cache_drops_the_easiest_negatives_and_no_positive():
    cache = ConstraintCache(8, LENGTH, 1)
    cache.add(constraints_of([[9], [9]], [-1, -2], [100, 101]), np.full(2, -9.0))
    for k in [5, 1, 4, 4, 7, 2, 3, 6, 8]:
        cache.add(constraints_of([[1]], [k], [k]), np.array([k - 6.5]))
    assert sorted(cache.notes[:, 0]) == [3, 4, 5, 6, 7, 8, 100, 101]
    cache.shrink(8, slack=1)
    assert sorted(cache.notes[:, 0]) == [6, 7, 8, 100, 101]
    cache.add(constraints_of([[1]] * 20, range(20, 40), range(20, 40)), np.zeros(20))
    assert len(cache) == 8 and {100, 101} < set(cache.notes[:, 0])


@dataclass(frozen=True)
class Weights:
    values: np.ndarray


class Bags:
    """Multiple-instance learning: in a positive bag, one instance has the model's own feature."""

    name, rounds = "model", 4

    def __init__(self):
        self.bags = np.random.default_rng(0).integers(-3, 4, (2, 30, 5, USED))
        self.bags[..., -1], self.relabelled = 3, []
        for model in range(2):
            self.bags[model, :15, 2, model] += 12

    def start(self, model):
        return Weights(np.pad(self.bags[model, :15, :, :-1].mean(axis=(0, 1)), (0, 59)))

    def relabel(self, number, states):
        self.relabelled.append((number, list(states)))
        return {model: Bag(self.bags[model], state.values) for model, state in states.items()}

    def batches(self, number):
        return [range(15, 30)] * 6

    def mine(self, number, learners, batch):
        for learner in learners.values():
            learner.add(batch, -1)

    def objective(self, model, weights):
        scores = (self.bags[model] @ weights[:USED]).max(axis=1) * np.repeat([1, -1], 15)
        return weights @ weights / 2 + 0.1 * (1 - scores).clip(0).sum()


class Bag:
    def __init__(self, bags, weights):
        self.bags, self.weights, self.cache = bags, weights, ConstraintCache(200, LENGTH, 1)
        self.add(range(15), 1)

    def add(self, batch, sign):
        batch = np.array(batch)
        best = (self.bags[batch] @ self.weights[:USED]).argmax(axis=1)
        rows = sign * self.bags[batch, best]
        self.cache.add(constraints_of(rows, batch - 15, 5 * batch + best), np.zeros(15))

    def solve(self):
        self.weights = self.cache.solve(prior_of(), 0.1, tolerance=1e-4)

    def state(self):
        return Weights(self.weights)


class Kept(dict):
    def load(self, name, kind):
        return self.get(name)

    save = dict.__setitem__


def test_the_alternation_finds_the_latent_values_and_resumes_each_model_where_it_was():
    problem, kept = Bags(), Kept()
    whole = alternate(problem, [0, 1], kept)
    for model, state in enumerate(whole):
        assert ((problem.bags[model, :15] @ state.values[:USED]).argmax(axis=1) == 2).all()
        steps = [problem.start(model), *list(kept.values())[model::2]]
        objectives = [problem.objective(model, each.values) for each in steps]
        assert np.diff(objectives).max() < 0.01 * objectives[-1] < 0.001 * objectives[0]

    again, interrupted = Bags(), Kept(list(kept.items())[:3])
    resumed = alternate(again, [0, 1], interrupted)
    assert again.relabelled == [(1, [1]), (2, [0, 1]), (3, [0, 1])]
    assert all(np.array_equal(a.values, b.values) for a, b in zip(whole, resumed, strict=True))
