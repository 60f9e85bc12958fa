"""The `breakbone` command and the Python client."""
