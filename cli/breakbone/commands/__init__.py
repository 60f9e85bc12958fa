"""One command a file. Each imports its service inside the function, so that `--help` is instant."""
