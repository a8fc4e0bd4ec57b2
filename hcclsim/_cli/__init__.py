"""The `hcclsim` command, a module for each subcommand."""
