"""Environments for research on social norms in multi-agent reinforcement learning."""

from norm_envs.checks import InputError
from norm_envs.description import Description, Node
from norm_envs.grid.generator import generate_layout
from norm_envs.grid.layout import Layout, list_layouts, load_layout
from norm_envs.network.game import Game, Lottery
from norm_envs.network.named_games import list_games, make_game
from norm_envs.populations.topologies import list_topologies
from norm_envs.registry import env_options, full_id, list_envs, make_env, make_vec_env, register_env

__version__ = "0.1.0"
__all__ = [
    "Description",
    "Game",
    "InputError",
    "Layout",
    "Lottery",
    "Node",
    "env_options",
    "full_id",
    "generate_layout",
    "list_envs",
    "list_games",
    "list_layouts",
    "list_topologies",
    "load_layout",
    "make_env",
    "make_game",
    "make_vec_env",
    "register_env",
]
