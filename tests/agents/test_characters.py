"""Partners' automata: their play, and the filter against a sum over all paths."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from norm_agents import characters
from norm_baselines.scenarios.kinds import KINDS


def played(kind, fits, copies=2000):
    """The choices (copy, round)."""
    character, states = KINDS[kind](3), np.zeros(copies, np.int64)
    streams = np.random.default_rng(0).integers(2**63, size=(copies, 1), dtype=np.uint64)
    characters.begin(character, streams, np.ones(copies, bool), states)
    shown = np.zeros((len(fits), copies, 1), np.int64)
    for out, fit in zip(shown, fits, strict=True):
        characters.show(character, streams, states, out)
        characters.move_on(character, streams, np.full(copies, fit), states)
    return shown[..., 0].T


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_chances_add_up_and_favour_no_label(kind, size):
    character = KINDS[kind](size)
    np.testing.assert_allclose(character.chances.sum(axis=2), 1)
    np.testing.assert_allclose(character.start @ character.choices, 1 / size)


def test_some_kinds_by_hand():
    assert {tuple(np.diff(row) != 0) for row in played("shifts", [0] * 4)} == {(0, 1, 0), (1, 0, 1)}
    assert (played("following", [2, 2])[:, 1] == 2).mean() == pytest.approx(
        1 / 3 + 2 / 3 * 1.9 / 3, abs=0.03
    )
    slow = (played("hesitant", [2] * 4) == 2).mean(axis=0)
    assert slow == pytest.approx([1 / 3, 1 / 3, 2 / 3, 1], abs=0.03)


@given(st.sampled_from(list(KINDS)), st.lists(st.tuples(*[st.integers(0, 2)] * 2), max_size=4))
def test_the_filter_equals_the_sum_over_all_paths(kind, rounds):
    character = KINDS[kind](3).with_noise([0.2])
    belief, paths = character.start[None], list(enumerate(character.start))
    for seen, fit in rounds:
        evidence = np.ascontiguousarray(character.choices[None, :, seen])
        characters.infer(character, belief, evidence, np.full((1, 3), fit), belief := belief.copy())
        paths = [
            (target, weight * evidence[0, state] * chance)
            for state, weight in paths
            for target, chance in zip(
                character.following[state, fit], character.chances[state, fit], strict=True
            )
            if weight
        ]
    totals = np.bincount(*zip(*paths, strict=True), len(character.start))
    np.testing.assert_allclose(belief[0], totals / totals.sum(), atol=1e-12)
