"""One module for each subcommand, each with `main(arguments) -> int`."""
