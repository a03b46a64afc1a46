"""`norm-envs play`."""

import time
from typing import Annotated, Any

import numpy as np
import typer

from norm_agents import load_factory
from norm_baselines.reproduce.ho2016.published import HALLWAY, MEASURES
from norm_baselines.terminal import EnvOptions, PolicyOptions, parse_options, print_table
from norm_envs import InputError, env_options, full_id, make_env
from norm_envs.checks import one_of, require_extra
from norm_envs.grid.env import GRID
from norm_envs.grid.rules import ACTION_NAMES, WAIT
from norm_envs.registry import family_of

PAPER_ROUNDS = 20
PAUSE_SECONDS = 0.6  # To see how a round ended.
KEYS = {
    **{name: action for action, name in enumerate(ACTION_NAMES[:WAIT])},
    **{key: action for action, key in enumerate("wsad")},
    "space": WAIT,
}
LABELS = MEASURES | {
    "scored_shortest": "rounds scored by a shortest route",
    "strategy_entropy": "entropy of the joint strategy (ours in nats)",
}


def command(
    env_id: Annotated[str, typer.Argument(metavar="ENV", help="A grid env.")] = "hallway",
    partner: Annotated[
        str, typer.Option(help="A policy's name, module:factory or checkpoint.")
    ] = "norm_learning",
    env_option: EnvOptions = None,
    policy_option: PolicyOptions = None,
    seat: Annotated[int, typer.Option(min=0, max=1, help="Yours: 0 is A and 1 is B.")] = 0,
    seed: Annotated[int | None, typer.Option(help="The partner's. By default a new one.")] = None,
) -> None:
    """Play a match of 20 rounds by keyboard, and compare it with those of Ho et al.'s people."""
    if family_of(env_id) is not GRID:
        raise InputError("play takes a grid env, such as hallway. See `norm-envs list`.")
    require_extra("render", "pygame")
    options = parse_options(env_option)
    rounds: dict[str, Any] = {"rounds": PAPER_ROUNDS} if "rounds" in env_options(env_id) else {}
    for name in options:
        one_of(f"{full_id(env_id)} option", name, env_options(env_id))
    env = make_env(env_id, **rounds | options)
    factory = load_factory(partner, **parse_options(policy_option))
    _play_match(env, factory(env, seed, [1 - seat]), seat)
    _print_measures(env, partner)


def _play_match(env: Any, partner: Any, seat: int) -> None:
    """Until the match ends or the person leaves."""
    from norm_envs.rendering import window
    from norm_envs.rendering.grid import AGENTS, GridScene

    window.require_display()
    observations, _ = env.reset()
    scene = GridScene(env.core)
    caption = f"You are {AGENTS[seat][0]}.   Arrows: move   Space: wait   Esc: leave"

    def show() -> None:
        window.show(scene.draw(0, caption), "Reach your goals in the same step")

    try:
        while env.agents:
            show()
            if (key := window.next_key()) == "escape":
                return
            if key not in KEYS:
                continue
            actions = partner.act(observations) | {env.agents[seat]: KEYS[key]}
            step = env.step(actions)
            partner.observe(*step)
            observations = step[0]
            scene.update(np.array([[actions[agent] for agent in env.possible_agents]]))
            if scene.last_round(0).is_over:
                show()
                time.sleep(PAUSE_SECONDS)
                scene.update()
    finally:
        window.close()


def _print_measures(env: Any, partner: str) -> None:
    metrics, people = env.metrics(), HALLWAY["people"]
    rounds = round(metrics["rounds"])
    if not rounds:
        print("No round was finished, so there is nothing to measure.")
        return
    on_hallway = all(layout.name == "hallway" for layout in env.description.layouts)
    header = ["measure", f"you and {partner}", "people, mean (standard error)"][: 2 + on_hallway]
    rows = [
        [label, f"{metrics[name]:.3g}", people[name]][: len(header)]
        for name, label in LABELS.items()
    ]
    print_table(f"Your match: {rounds} of {len(env.description.schedule)} rounds", header, rows)
    if not on_hallway:
        print("Ho et al. (2016) published these measures of people for the hallway alone.")
        return
    print(
        f"People: pairs who played {PAPER_ROUNDS} rounds, from Ho et al. (2016). "
        "~ marks a value read off a plot."
    )
    if rounds != PAPER_ROUNDS:
        print(f"Your counts are out of {rounds}, so they do not compare directly.")
