"""`norm-envs train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from norm_baselines.terminal import EnvOptions, PolicyOptions, parse_options, progress

FEW_UPDATES = 10


def command(
    env: Annotated[
        str,
        typer.Argument(
            metavar="ENV",
            help="An env or scenario of `norm-envs list`, or network-suite or "
            "grid-suite for a suite's standard training scenarios.",
        ),
    ],
    out: Annotated[Path, typer.Option(help="A new folder for the checkpoint and the curve.")],
    scenarios: Annotated[Path | None, typer.Option(help="A TOML file that defines ENV.")] = None,
    algorithm: Annotated[str, typer.Option(help="ppo, a2c, dqn or recurrent_ppo.")] = "ppo",
    setup: Annotated[
        str | None,
        typer.Option(
            help="shared: one model plays all seats. independent: a model for each seat. "
            "partners: one seat against --partners.",
            show_default="shared, or partners with --partners",
        ),
    ] = None,
    steps: Annotated[int, typer.Option(help="Agent steps for each model, in all.")] = 500_000,
    env_option: EnvOptions = None,
    algorithm_option: Annotated[
        list[str] | None,
        typer.Option(
            "--algorithm-option", "-a", metavar="KEY=VALUE", help="A hyperparameter. Repeatable."
        ),
    ] = None,
    partners: Annotated[
        str | None, typer.Option(help="A policy for the other seats; -p sets it up.")
    ] = None,
    policy_option: PolicyOptions = None,
    seat: Annotated[str, typer.Option(help="The learner's seat among partners.")] = "agent_0",
    shaping: Annotated[
        float, typer.Option(help="Grids: a training reward for each step nearer to success.")
    ] = 0.0,
    num_envs: Annotated[
        int | None, typer.Option(help="Copies of the env.", show_default="512 rows a model")
    ] = None,
    checkpoints: Annotated[int, typer.Option(help="How many times to score and save.")] = 10,
    episodes: Annotated[
        int | None, typer.Option(help="Episodes for each score.", show_default="512 agents' worth")
    ] = None,
    threads: Annotated[int, typer.Option(help="Threads for torch.")] = 1,
    seed: Annotated[int, typer.Option(help="The seed that all others derive from.")] = 0,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out. Repeat its options.")
    ] = False,
) -> None:
    """Train PPO, A2C, DQN or recurrent PPO with Stable-Baselines3."""
    from norm_baselines import load_scenarios, sb3

    if scenarios is not None:
        load_scenarios(scenarios)
    settings = sb3.Settings(
        env=env,
        env_options=parse_options(env_option),
        algorithm=algorithm,
        algorithm_options=parse_options(algorithm_option),
        setup=setup or ("shared" if partners is None else "partners"),
        partners=partners,
        partner_options=parse_options(policy_option),
        seat=int(seat) if seat.removeprefix("-").isdecimal() else seat,
        shaping=shaping,
        num_envs=num_envs,
        seed=seed,
    )
    if resume and not (out / sb3.checkpoint.FILE_NAME).exists():
        print(f"{out} holds no run to resume, so a new one begins.", flush=True)
    trained = False

    def begin(updates: int) -> None:
        nonlocal trained
        trained = True
        if updates < FEW_UPDATES:
            print(
                f"This run makes only {updates} update{'s' * (updates > 1)}, so it will learn "
                "little. Raise --steps, or lower --num-envs.",
                flush=True,
            )

    with progress("Training", steps) as report:
        curve = sb3.train(
            settings,
            out,
            steps,
            resume=resume,
            checkpoints=checkpoints,
            episodes=episodes,
            threads=threads,
            on_start=begin,
            on_progress=report,
            on_score=_print_score,
        )
    if not trained:
        print("Nothing was trained, since the run has these steps already. Raise --steps for more.")
    print(f"{settings.title}, {curve['agent_steps'].max():,} steps.")
    print(f"{out} holds checkpoint.zip, curve.csv and curve.png. Use it with --policy {out}")


def _print_score(row: dict[str, Any]) -> None:
    from norm_baselines.sb3.curves import HEADLINES

    scores = "  ".join(f"{name} {row[name]:.3f}" for name in HEADLINES if name in row)
    print(f"{row['agent_steps']:>11,} steps  {row['env']}  {scores}", flush=True)
