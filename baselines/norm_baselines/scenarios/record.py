"""A scenario as an immutable record."""

import dataclasses
import functools
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from norm_agents import Population, load_factory
from norm_agents.factory import PolicyFactory
from norm_agents.protocol import Spec
from norm_baselines.scenarios.suites import SUITES
from norm_envs.checks import InputError, flag, number, one_of
from norm_envs.description import seat_numbers
from norm_envs.registry import family_of, full_id

SPLITS = ("train", "test")


class _FrozenList(tuple[Any, ...]):
    """A tuple that was a list."""


def _frozen(value: Any) -> Any:
    if isinstance(value, list | _FrozenList):
        return _FrozenList(map(_frozen, value))
    return tuple(map(_frozen, value)) if isinstance(value, tuple) else value


def _thawed(value: Any) -> Any:
    if isinstance(value, _FrozenList):
        return list(map(_thawed, value))
    return tuple(map(_thawed, value)) if isinstance(value, tuple) else value


class Options(Mapping[str, Any]):
    """Keyword arguments that cannot be changed. Lists become tuples."""

    def __init__(self, values: Mapping[str, Any], what: str = "options") -> None:
        if not isinstance(values, Mapping):
            raise InputError(f"{what} must hold names with their values, not {values!r}.")
        self._values = {name: _frozen(value) for name, value in values.items()}

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return repr(self._values)

    def thawed(self) -> dict[str, Any]:
        """The arguments as they were given: to an env, a list and a tuple may mean two things."""
        return {name: _thawed(value) for name, value in self.items()}


class Anchors(NamedTuple):
    """The focal returns that score 0 and 1.

    `exact` says that the ceiling is the best expected return, and not only a bound on it.
    """

    floor: float
    ceiling: float
    exact: bool

    @property
    def has_scale(self) -> bool:
        """Is the ceiling above the floor by more than rounding?"""
        return self.ceiling > self.floor and not math.isclose(self.ceiling, self.floor)


@dataclasses.dataclass(frozen=True)
class Partners:
    """Background seats, and who plays them.

    Attributes:
        policy: Any policy spec, or "residents", who are scripted.
        seats: Their numbers in the whole env.
        options: The policy's options.
    """

    policy: Spec
    seats: tuple[int, ...]
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            seats = tuple(seat_numbers(self.seats).tolist())
        except InputError as error:
            raise InputError(f"The partners' seats are wrong. {error}") from None
        vars(self).update(seats=seats, options=Options(self.options))

    def factory(self, core: Any) -> PolicyFactory:
        """What makes their policy in a `ScenarioCore`."""
        residents = load_factory(SUITES[core.scenario.suite].residents, core=core.env.core)
        residents = dataclasses.replace(residents, name="residents")
        return load_factory(_with_residents(self.policy, residents), **self.options)


@dataclasses.dataclass(frozen=True, init=False)
class Scenario:
    """A test of a policy. Any change that could move a score raises the version in its name.

    `floor`, `ceiling` and `exact` may be given, and are otherwise computed at their first use.
    They are not fields, so `dataclasses.replace` never carries them over to a changed scenario.

    Attributes:
        name: Such as `newcomer-v1`.
        split: "train" or "test".
        summary: What it asks of a policy.
        skill: What it tests, in a word. Scores are also given by skill.
        env_id: The id of the env, which may be a registered one.
        options: The env's options.
        draws: The kinds of game and graph, or of layout and habit, that each episode draws from.
        partners: The background. All other seats are focal.
    """

    name: str
    split: str
    summary: str
    skill: str
    env_id: str
    options: Options
    draws: Options
    partners: tuple[Partners, ...]

    def __init__(
        self,
        *,
        name: str,
        env_id: str,
        split: str = "test",
        summary: str = "",
        skill: str = "",
        options: Mapping[str, Any] = Options({}),
        draws: Mapping[str, Any] = Options({}),
        partners: Iterable[Partners] = (),
        floor: float | None = None,
        ceiling: float | None = None,
        exact: bool = False,
    ) -> None:
        if others := [text for text in (name, summary, skill) if not isinstance(text, str)]:
            raise InputError(f"name, summary and skill must be text, not {others[0]!r}.")
        groups = tuple(partners) if isinstance(partners, Iterable) else None
        if groups is None or not all(isinstance(group, Partners) for group in groups):
            raise InputError(f"partners must be a list of Partners, not {partners!r}.")
        given: dict[str, Any] = {} if floor is None else {"floor": number("floor", floor)}
        if ceiling is not None:
            given |= {"ceiling": number("ceiling", ceiling), "exact": flag("exact", exact)}
        elif exact:
            raise InputError("exact tells of a ceiling of your own. Give that too, or neither.")
        vars(self).update(
            name=name,
            split=one_of("split", split, SPLITS),
            summary=summary,
            skill=skill,
            env_id=full_id(env_id),
            options=Options(options),
            draws=Options(draws, "draws"),
            partners=groups,
            _given=given,
        )
        seats = self.background
        if shared := [seat for place, seat in enumerate(seats) if seat in seats[:place]]:
            raise InputError(f"Two groups of partners in {name} both hold seat {shared[0]}.")

    @property
    def suite(self) -> str:
        """The env's family: "network" or "grid"."""
        return family_of(self.env_id).name

    @property
    def background(self) -> list[int]:
        """The partners' seats."""
        return [seat for group in self.partners for seat in group.seats]

    @functools.cached_property
    def anchors(self) -> Anchors:
        """Those that were given, and else those of `compute_anchors`."""
        values = vars(self)["_given"]
        if values.keys() != set(Anchors._fields):
            from norm_baselines.scenarios.anchors import compute_anchors

            values = compute_anchors(self)._asdict() | values
        anchors = Anchors(**values)
        if not anchors.has_scale:
            raise InputError(
                f"{self.name} has no scale for scores: its ceiling, {anchors.ceiling:g}, is not "
                f"above its floor, {anchors.floor:g}."
            )
        return anchors

    @property
    def floor(self) -> float:
        """The focal return that scores 0."""
        return self.anchors.floor

    @property
    def ceiling(self) -> float:
        """The focal return that scores 1."""
        return self.anchors.ceiling

    @property
    def exact(self) -> bool:
        """Is the ceiling the best expected return, and not only a bound on it?"""
        return self.anchors.exact

    def score(self, focal_return: Any) -> Any:
        """A mean focal return on the scale from floor (0) to ceiling (1). It is never clipped."""
        return (focal_return - self.floor) / (self.ceiling - self.floor)

    @functools.cached_property
    def ease(self) -> dict[str, float]:
        """How far the ceiling with each kind of resident lies above the whole one, as a score."""
        from norm_baselines.scenarios.core import ScenarioCore

        if not any(group.policy == "residents" for group in self.partners):
            return {}
        ceiling, _, by_kind = SUITES[self.suite].ceiling(ScenarioCore(self, 1))
        return {k: (own - ceiling) / (self.ceiling - self.floor) for k, own in by_kind.items()}

    def record(self) -> dict[str, Any]:
        """Its fields and anchors, for a file that people read."""
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        partners = [vars(group) | {"policy": _in_words(group.policy)} for group in self.partners]
        return fields | {"partners": partners} | self.anchors._asdict()


def _with_residents(spec: Spec, residents: Spec) -> Spec:
    if isinstance(spec, Population):
        return Population([_with_residents(each, residents) for each in spec.members], spec.weights)
    return residents if spec == "residents" else spec


def _in_words(spec: Spec) -> Any:
    if isinstance(spec, Population):
        return {"members": list(map(_in_words, spec.members)), "weights": spec.weights}
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    factory = load_factory(spec)
    return factory.name + "".join(f" {key}={value}" for key, value in factory.params.items())
