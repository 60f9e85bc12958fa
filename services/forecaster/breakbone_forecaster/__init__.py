"""Probabilistic forecasts of case counts, and outbreak alerts."""
