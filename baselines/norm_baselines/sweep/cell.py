"""One set-up of a sweep: finding what it names, and playing it."""

import dataclasses
import difflib
import functools
import hashlib
import inspect
import os
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import norm_agents
import norm_envs
from norm_agents import list_policies, load_factory
from norm_agents.factory import PolicyFactory
from norm_agents.registry import POLICIES
from norm_baselines import runner
from norm_baselines.digests import digest
from norm_baselines.runner import Factory, make_runs_env, play_runs
from norm_envs import InputError
from norm_envs.plugins import load_object
from norm_envs.registry import ENVS, family_of

PARTS = ("env", "policy", "protocol")
PLAIN_PROTOCOL = "episode"

Protocol = Callable[..., pd.DataFrame]  # (vector env, factory, seeds, **options) -> a row a seed


def episode(env: Any, factory: Factory, seeds: list[int]) -> pd.DataFrame:
    """The plain protocol: one episode for each seed, measured as `norm-envs run` does."""
    return play_runs(env, factory, seeds, keep_curves=False).table


@dataclasses.dataclass(frozen=True)
class Cell:
    """An env, a policy and a protocol with their options, to be played once for each seed."""

    name: str
    env: str
    policy: str
    protocol: str
    options: dict[str, dict[str, Any]]  # Those that the user gave, for each of `PARTS`.
    labels: dict[str, str]  # The user's names for values, by `part.option`.
    seeds: list[int]
    batch_size: int | None  # The runs that one job plays side by side, if the user chose it.
    folder: Path  # Where relative paths and the user's modules are looked for.

    def __str__(self) -> str:
        given = [f"{key}={value!r}" for part in PARTS for key, value in self.options[part].items()]
        return textwrap.shorten(", ".join([f"{self.policy} on {self.env}", *given]), 300)

    def make_env(self, seeds: list[int]) -> Any:
        """A vector env with a copy for each seed."""
        files = self._env_files()
        options = dict(self.options["env"])
        for option in family_of(self.env).file_options.keys() & options.keys():
            values = [files.get(v, v) if isinstance(v, str) else v for v in self._values(option)]
            options[option] = values if isinstance(options[option], list) else values[0]
        return make_runs_env(self.env, seeds, options)

    def load_factory(self) -> PolicyFactory:
        """A reference policy's name comes before a file of that name."""
        spec = self.policy
        if spec not in list_policies():
            if (path := self._path(spec)).exists():
                spec = str(path)
            elif Path(spec).exists():
                raise _missing(path)
            elif ":" in spec:
                self._import(spec)
        return load_factory(spec, **self.options["policy"])

    def load_protocol(self) -> Protocol:
        """The function that plays and measures."""
        protocol = episode if self.protocol == PLAIN_PROTOCOL else self._import(self.protocol)[0]
        if not callable(protocol):
            raise InputError(f"The protocol {self.protocol} is not a function.")
        return protocol

    def sources(self) -> dict[str, str]:
        """The release, and the SHA-256 of each of the user's files that decides the results."""
        paths, factory = self._env_files(), self.load_factory()
        for name in (self.policy, self.protocol):
            if ":" in name and not self._path(name).exists():
                paths[name] = self._import(name)[1]
        digests = {name: digest(path) for name, path in paths.items()}
        if self.env in ENVS.added:
            digests[self.env] = digest(ENVS[self.env].fixed)
        if factory.kind == "sb3":
            digests[self.policy] = digest(factory.source)
        elif self.policy in POLICIES.added or factory.kind == "population":
            digests[self.policy] = digest(factory)
        return {"norm-envs": f"{norm_envs.__version__}+{_code_digest()}", **digests}

    def _values(self, option: str) -> list[Any]:
        value = self.options["env"].get(option, [])
        return value if isinstance(value, list) else [value]

    def _env_files(self) -> dict[str, Path]:
        """The graph and layout files, by the text that names them."""
        files = {}
        for option, built_in in family_of(self.env).file_options.items():
            for text in self._values(option):
                if not isinstance(text, str) or text in built_in() or "\n" in text:
                    continue
                if (path := self._path(text)).is_file():
                    files[text] = path
                elif Path(text).suffix[1:].isalnum() or Path(text).exists():
                    raise _missing(path)
        return files

    def _path(self, text: str) -> Path:
        return self.folder / os.path.expanduser(text)  # noqa: PTH111 (Path's raises on "~x")

    def _import(self, name: str) -> tuple[Any, Path]:
        """What `module:function` names, and its file, which may lie beside the sweep file."""
        if ":" not in name:
            raise InputError(f"A protocol is {PLAIN_PROTOCOL!r} or module:function, not {name!r}.")
        found, module = load_object(name, self.folder), name.partition(":")[0].removesuffix(".py")
        if not (file := getattr(sys.modules[module], "__file__", None)):
            raise InputError(f"Cannot load {name}: its module has no file.")
        return found, Path(file)


@functools.cache
def _code_digest() -> str:
    """Of the envs, the reference policies and what plays them: two commits may share a version."""
    total = hashlib.sha256()
    paths = [Path(inspect.getfile(runner))]
    for package in (norm_envs, norm_agents):
        paths += sorted(Path(inspect.getfile(package)).parent.rglob("*"), key=Path.as_posix)
    for path in paths:
        if path.suffix in (".py", ".txt"):
            total.update(path.read_text("utf-8").encode())
    return total.hexdigest()[:12]


def _missing(path: Path) -> InputError:
    nearest = difflib.get_close_matches(path.name, [p.name for p in path.parent.glob("*")], n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"There is no file {path}.{hint} Paths start at the sweep file's folder.")
