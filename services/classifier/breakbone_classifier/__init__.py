"""Triage: a probability of dengue, its explanation and a rule-based urgency."""
