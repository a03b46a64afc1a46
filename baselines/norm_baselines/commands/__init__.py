"""The subcommands of `norm-envs`."""
