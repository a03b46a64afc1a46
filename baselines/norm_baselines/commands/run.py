"""`norm-envs run`."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from norm_agents import load_factory
from norm_baselines.recording import MAX_FPS, GifRecorder
from norm_baselines.runner import METRICS, Factory, make_runs_env, play_runs, run_seeds
from norm_baselines.terminal import EnvOptions, PolicyOptions, parse_options, print_table, progress
from norm_envs.checks import number, require_extra
from norm_envs.registry import family_of


def command(
    env_id: Annotated[str, typer.Argument(metavar="ENV", help="See `norm-envs list`.")],
    policy: Annotated[
        str, typer.Option(help="On every seat: a name, module:factory or checkpoint.")
    ] = "random",
    env_option: EnvOptions = None,
    policy_option: PolicyOptions = None,
    runs: Annotated[int, typer.Option(help="Independent episodes.")] = 1,
    seed: Annotated[int, typer.Option(help="The seed that the runs' seeds derive from.")] = 0,
    gif: Annotated[Path | None, typer.Option(help="Record the first run in this file.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show the first run in a window.")] = False,
    fps: Annotated[float, typer.Option(help="Frames a second, for --gif and --watch.")] = 8,
    max_frames: Annotated[int, typer.Option(help="Past this, --gif skips steps evenly.")] = 300,
) -> None:
    """Play one set-up and print its metrics."""
    factory = load_factory(policy, **parse_options(policy_option))
    seeds = run_seeds(seed, runs)
    options = parse_options(env_option)
    number("fps", fps, 0.1, MAX_FPS)
    env = make_runs_env(env_id, seeds, options)

    def first_run(render_mode: str) -> Any:
        """A copy plays alone as it does in a batch."""
        alone: dict[str, Any] = {"render_mode": render_mode}
        if isinstance(graph_seeds := options.get("graph_seed"), list | tuple):
            alone["graph_seed"] = graph_seeds[0]
        return make_runs_env(env_id, seeds[:1], options | alone)

    recorder = None if gif is None else GifRecorder(gif, fps, max_frames)
    if watch:
        require_extra("render", "pygame")
        from norm_envs.rendering import window

        window.require_display()
        with contextlib.closing(first_run("human")) as shown:
            shown.metadata["render_fps"] = fps
            play_runs(shown, factory, seeds[:1], keep_curves=False)
    if recorder is not None:
        drawn = first_run("rgb_array")
        drawn.reset(seed=seeds[0])
        recorder.offer(lambda: drawn.render()[0])
        _play(drawn, factory, seeds[:1], recorder)
        recorder.save(drawn.render()[0])
    table = _play(env, factory, seeds)
    header = ["value"] if runs == 1 else ["mean", "standard error", "runs"]
    family = family_of(env_id)
    meanings = {**family.metrics, **METRICS}
    rows = []
    for name in table.columns.drop("seed"):
        summary = _summarise(table[name], name in family.label_metrics)
        rows.append([name, *summary[: len(header)], meanings[name]])
    print_table(f"{policy} on {env.metadata['name']}", ["metric", *header, "meaning"], rows)
    if family.judges_choices:
        print("Choices are judged without exploration, if the policy has greedy().")


def _play(
    env: Any, factory: Factory, seeds: list[int], recorder: GifRecorder | None = None
) -> pd.DataFrame:
    with progress("Recording" if recorder else "Playing", env.max_cycles) as report:

        def advance(steps: int) -> None:
            if recorder:
                recorder.offer(lambda: env.render()[0])
            report(steps)

        return play_runs(env, factory, seeds, advance, keep_curves=False).table


def _summarise(values: pd.Series, is_label: bool) -> list[object]:
    """A time that some runs never reached is averaged over the others."""
    count = values.count()
    if is_label:
        counts = values.value_counts()
        return [counts.index[0], "", f"{counts.iloc[0]} of {count}"]
    mean = f"{values.mean():.6g}" if count else "never"
    return [mean, f"{values.sem():.2g}" if count > 1 else "", count]
