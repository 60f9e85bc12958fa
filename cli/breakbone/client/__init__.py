"""The Python client: the same calls over HTTP or in this process."""
