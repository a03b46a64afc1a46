"""Rewrites the manual's generated tables from the code. Run it with `make tables`.

A table stands between `<!-- KIND: NAME -->` and `<!-- end -->`. The kinds are `observations: ENV`,
`metrics: FAMILY`, `options: ENV_OR_POLICY`, and
`leaderboard`, `skills` and `scenarios`, each `: SUITE`.
"""

import re
from pathlib import Path

from norm_baselines.commands.list import option_rows
from norm_baselines.evaluation.leaderboard import as_table, by_skill, overview
from norm_baselines.evaluation.results import read_reference
from norm_baselines.scenarios import get_scenario, standard_scenarios
from norm_baselines.terminal import markdown_table
from norm_envs import InputError, make_env
from norm_envs.checks import one_of
from norm_envs.registry import FAMILIES

LEADERS = 3
PAGES = sorted(Path(__file__).parent.glob("**/*.md"))


def observations(env_id: str) -> str:
    env = make_env(env_id)
    rows = [
        (f"`{f.name}`", f"{at.start}:{at.stop}", f"{f.low:g} to {f.high:g}", f.meaning)
        for f, at in zip(env.core.fields, env.observation_fields.values(), strict=True)
    ]
    return markdown_table(("Field", "Slice", "Bounds", "Meaning"), rows)


def metrics(family: str) -> str:
    meanings = FAMILIES[one_of("family", family, FAMILIES)].metrics
    return markdown_table(
        ("Metric", "Meaning"), [(f"`{name}`", text) for name, text in meanings.items()]
    )


def options(owner: str) -> str:
    rows = [(f"`{name}`", f"`{value!r}`", text) for name, value, text in option_rows(owner)]
    return markdown_table(("Option", "Default", "Meaning"), rows)


def leaderboard(suite: str) -> str:
    return as_table(overview(read_reference(), suite))


def skills(suite: str) -> str:
    return as_table(by_skill(read_reference(), suite).head(LEADERS))


def scenarios(suite: str) -> str:
    records = map(get_scenario, standard_scenarios(suite))
    rows = [(f"`{each.name}`", each.split, each.skill, each.summary) for each in records]
    return markdown_table(("Scenario", "Split", "Skill", "What it asks"), rows)


KINDS = {
    each.__name__: each for each in (observations, metrics, options, leaderboard, skills, scenarios)
}
_MARKED = re.compile(rf"(?s)^(<!-- ({'|'.join(KINDS)}): (\S+) -->).*?(<!--.*?-->|\Z)", re.MULTILINE)


def filled(page: str) -> str:
    """A page's text with its tables made anew."""

    def fill(match: re.Match[str]) -> str:
        marker, kind, name, end = match.groups()
        if end != "<!-- end -->":
            raise InputError(f"{marker} needs an <!-- end --> after it.")
        return f"{marker}\n\n{KINDS[kind](name)}\n\n{end}"

    return _MARKED.sub(fill, page)


if __name__ == "__main__":
    for path in PAGES:
        text = path.read_text("utf-8")
        if (current := filled(text)) != text:
            path.write_text(current, "utf-8")
