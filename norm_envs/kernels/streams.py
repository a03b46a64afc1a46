"""Random streams for kernels: SplitMix64, one `uint64` of state a stream.

Each copy of an env and each seat of a policy owns a stream. So no result depends on the size of
the batch, on the number of threads or on who plays the other seats.
"""

import inspect
import math
import secrets
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from norm_envs.checks import InputError, integer
from norm_envs.kernels.compiled import inline_kernel, kernel

Seed = int | Sequence[int] | np.ndarray | None
STRIDE = np.uint64(0x9E3779B97F4A7C15)


def copy_seeds(seed: Seed, copies: int, name: str = "seed") -> np.ndarray:
    """A seed for each copy: `seed + i`, or those of a sequence, or fresh entropy for None."""
    if isinstance(seed, list | tuple | range) or (isinstance(seed, np.ndarray) and seed.ndim):
        if len(seed) != copies:
            raise InputError(f"{name} needs one value for each of {copies} copies: {len(seed)}.")
        return np.array([integer(name, each) % 2**64 for each in seed], np.uint64)
    first = secrets.randbits(64) if seed is None else integer(name, seed) % 2**64
    return np.uint64(first) + np.arange(copies, dtype=np.uint64)


def new_streams(purpose: str, seeds: np.ndarray, lanes: Sequence[int] | np.ndarray) -> np.ndarray:
    """Streams of shape (seeds, lanes). Those of different purposes are unrelated."""
    roots = scramble(scramble(seeds + STRIDE) + np.uint64(zlib.crc32(purpose.encode())))
    return scramble(roots[:, None] + STRIDE * np.asarray(lanes, np.uint64))


def scramble(streams: np.ndarray) -> np.ndarray:
    """New streams, unrelated to the coming draws of the given ones, which do not move."""
    return inspect.unwrap(mix)(streams)  # Not compiled: it works on whole arrays.


def as_units(bits: np.ndarray) -> np.ndarray:
    """`to_unit` for an array, outside a kernel."""
    return to_unit.py_func(bits)  # type: ignore[attr-defined]


def next_units(streams: np.ndarray, count: int) -> np.ndarray:
    """The next numbers in [0, 1) of each stream, outside a kernel: (stream, count)."""
    steps = STRIDE * np.arange(1, count + 1, dtype=np.uint64)
    bits = scramble(streams[:, None] + steps)
    streams += steps[-1]
    return as_units(bits)


@inline_kernel
def mix(bits: Any) -> Any:
    """Scramble 64 bits."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline_kernel
def to_unit(bits: Any) -> float:
    """The high 53 bits as a number in [0, 1)."""
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@inline_kernel
def draw(streams: np.ndarray, owner: int) -> Any:
    """The next 64 bits of `streams[owner]`."""
    streams[owner] += STRIDE
    return mix(streams[owner])


@inline_kernel
def uniform(streams: np.ndarray, owner: int) -> float:
    """The next number in [0, 1)."""
    return to_unit(draw(streams, owner))


@inline_kernel
def odds(chance: float) -> int:
    """How many of the values of `uniform` lie below a chance."""
    return math.ceil(chance * 2.0**53)


@inline_kernel
def happens(streams: np.ndarray, owner: int, odds: int) -> bool:
    """`uniform(...) < chance`, sooner known for a branch. Without any chance it draws nothing."""
    return odds > 0 and bool(np.int64(draw(streams, owner) >> np.uint64(11)) < odds)


@inline_kernel
def below(streams: np.ndarray, owner: int, bound: int) -> int:
    """The next whole number in [0, bound)."""
    return int(uniform(streams, owner) * bound)


@kernel
def permute(streams: np.ndarray, owner: int, order: np.ndarray) -> None:
    """Fill `order` with a uniformly random permutation of its indices."""
    for index in range(len(order)):
        other = below(streams, owner, index + 1)
        order[index] = order[other]
        order[other] = index
