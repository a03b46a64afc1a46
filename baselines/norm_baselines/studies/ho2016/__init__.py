"""Ho et al. (CogSci 2016): two models in the Hallway, and transfer between the Courtyards."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from norm_agents import policy_options
from norm_baselines.pool import Job
from norm_baselines.studies import Settings
from norm_baselines.studies.ho2016 import courtyard, hallway
from norm_baselines.studies.ho2016.matches import ROUNDS, Played
from norm_baselines.studies.report import Heading, Parts, Report

DYADS, QUICK_DYADS = 1000, 100


def plan(settings: Settings) -> list[Job]:
    """A job for each model in the Hallway, then for each feature set in the Courtyards."""
    size = QUICK_DYADS if settings.quick else DYADS, settings.seed
    first = [partial(hallway.play, model, *size) for model in hallway.POLICIES]
    return [*first, *(partial(courtyard.play, each, *size) for each in courtyard.FEATURE_SETS)]


def report(settings: Settings, results: Sequence[Played]) -> Report:
    """Judge and present both experiments."""
    split = len(hallway.POLICIES)
    first, second = _joined(results[:split]), _joined(results[split:])
    transfer = courtyard.analyse_transfer(second.dyads, settings.seed)
    return Report(
        title="Feature-based Joint Planning and Norm Learning in Collaborative Games",
        citation=(
            "Ho, MacGlashan, Greenwald, Littman, Hilliard, Trimbach, Brawner, Tenenbaum, "
            "Kleiman-Weiner and Austerweil, CogSci 2016"
        ),
        summary=(
            f"{len(results[0].dyads):,} dyads of each model play {ROUNDS} rounds of Hallway. As "
            "many of norm_learning with each feature set play both Courtyards. The people's "
            "figures are the paper's."
        ),
        verdicts=[*hallway.judge(first.dyads), *courtyard.judge(transfer)],
        parts=[*hallway.present(*first), *courtyard.present(transfer), *_choices()],
        results={
            "hallway_dyads": first.dyads,
            "hallway_rounds": first.rounds,
            "courtyard_dyads": second.dyads,
            "courtyard_rounds": second.rounds,
        },
        prefix="ho2016/",
    )


def _joined(results: Sequence[Played]) -> Played:
    return Played(*(pd.concat(frames, ignore_index=True) for frames in zip(*results, strict=True)))


def _choices() -> Parts:
    """Where the paper is silent, or we differ."""
    return [
        Heading("Our choices"),
        "The paper gives no goal reward and no likelihood for norm_learning. Ours are "
        "{goal_reward:g}, beside a bias of at most 2 a step, and a softmax over joint actions at "
        "inverse temperature {beta:g}. Each agent breaks every tie by its own coin. Each "
        "bias is measured from the middle of its range, so a constant in it counts for "
        "nothing.".format(**policy_options("norm_learning")),
        "For best_response, values within {tolerance:g} of the best are ties. Where it has no "
        "counts, it expects a step toward the partner's goal with probability {directness:g}, "
        "and else a random action. The paper gives "
        "neither.".format(**policy_options("best_response")),
        "These four values were fitted to the published model figures, on other seeds than the "
        "report's. So agreement shows that the models can give those figures, and is no "
        "independent prediction of them.",
        "A round's strategy is the agents' rows at the first collision or, without one, just after "
        "they first share or exchange columns. Switches, entropy and the most frequent strategy "
        "pass over rounds with neither. Of equally frequent strategies, the first played counts.",
        "The paper does not give the base of its entropy. Ours is in nats.",
        "The paper does not say whether it excluded simulated dyads, so the verdicts use all. The "
        f"models differ if a one-sided rank test gives p < {hallway.SIGNIFICANCE:g}.",
    ]
