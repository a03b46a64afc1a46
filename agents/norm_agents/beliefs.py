"""What `bayes` believes of its partner's character, on a network or a grid."""

import functools
import itertools

import numpy as np

from norm_agents import characters, training_kinds
from norm_agents.characters import Character

LONGEST_ROTA, MAX_ROTA_STATES = 4, 400  # Training shows no longer one.
NOISE = (0.02, 0.2, 0.5)
FRESH_START = 0.003  # The chance, in each round, that the partner is not what it has seemed.
_WEIGHTS = {"steady": 4, "lapsing": 2, "changing": 3, "following": 4, "swapping": 1}
_ROTAS = 2  # The weight of each length of rota.


@functools.cache
def prior(size: int) -> Character:
    """The training kinds, with every rota up to the longest of those."""
    parts = [training_kinds.KINDS[name](size) for name in _WEIGHTS]
    for length in range(2, LONGEST_ROTA + 1):
        if size**length <= MAX_ROTA_STATES:
            words = itertools.product(range(size), repeat=length)
            turning = [w for w in words if all(w != w[k:] + w[:k] for k in range(1, length))]
            parts.append(characters.automaton(size, turning, training_kinds.turn))
    parts = [part if part.reacts.any() else part.with_noise(NOISE) for part in parts]
    weights = [*_WEIGHTS.values(), *[_ROTAS] * (len(parts) - len(_WEIGHTS))]
    return characters.joined(parts, weights).with_noise(NOISE[:1])


def updated(
    character: Character, beliefs: np.ndarray, evidence: np.ndarray, fits: np.ndarray
) -> np.ndarray:
    """The beliefs (row, state) about the next round. The rest is as for `characters.infer`."""
    following = np.empty_like(beliefs)
    characters.infer(character, beliefs, evidence, fits, following)
    return (1 - FRESH_START) * following + FRESH_START * character.start
