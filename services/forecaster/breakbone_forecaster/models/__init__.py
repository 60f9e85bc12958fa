"""Forecast models, one family a file."""
