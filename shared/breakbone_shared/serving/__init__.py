"""The serving kit: what a Breakbone service does around its own routes."""
