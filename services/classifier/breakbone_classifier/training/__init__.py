"""Training, calibrating and evaluating triage models."""
