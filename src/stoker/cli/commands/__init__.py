"""One module for each subcommand, exporting `command`. `cli.registry` lists them."""
