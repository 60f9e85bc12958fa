"""Saying in plain words how much a probability is worth."""

from math import exp
from typing import Annotated, Any, Literal, TypedDict, get_args

import numpy as np
from pydantic import Field

from breakbone_classifier.messages import say
from breakbone_classifier.model.inputs import Tier
from breakbone_shared.arrays import Floats, Integers
from breakbone_shared.messages import Message

PretestSource = Literal["request", "deployment", "bundle"]
Strength = Literal["none", "weak", "moderate", "good"]
STRENGTHS: tuple[Strength, ...] = get_args(Strength)
MODERATE_AUROC = 0.7
GOOD_AUROC = 0.8
# Test results are weak, moderate and good evidence once they multiply or divide the odds by these.
TEST_RATIOS = (1, 3, 8)

LEFT_OUT = "cohorts left out of its training"
HELD_BACK = "its own clinics' patients who were held back"


class Performance(TypedDict):
    """AUROC on patients who did not train the model: the mean of the cohorts, the lowest and the highest."""

    auroc: float
    lowest: float
    highest: float
    tested_on: str


class Evidence(TypedDict):
    """What the probability rests on, and how far to trust it. `code` and `parameters` are the summary's."""

    summary: str
    code: str
    parameters: dict[str, Any]
    tier: Annotated[Tier, Field(description="The richest kind of input that was used.")]
    strength: Strength
    performance: Annotated[Performance | None, Field(description="With such findings and no test result.")]
    used: list[str]
    not_learned: Annotated[list[str], Field(description="Given, but the data are absent or disagree.")]
    out_of_range: Annotated[list[str], Field(description="Read as the nearest value common in training.")]
    pretest_source: PretestSource


def strength_of_findings(tier: Tier, performance: Performance | None) -> Strength:
    if tier == "none":
        return "none"
    auroc = performance["auroc"] if performance else 0
    return "good" if auroc >= GOOD_AUROC else "moderate" if auroc >= MODERATE_AUROC else "weak"


def rank_of_tests(evidence: Floats | float) -> Integers:
    """The place in `STRENGTHS` of each log likelihood ratio."""
    return np.asarray(np.searchsorted(np.log(TEST_RATIOS), np.abs(evidence)))


def summarise_findings(tier: Tier, performance: Performance | None) -> Message:
    if tier == "none":
        return say("prior_only")
    basis = say(f"basis.{tier}")
    if performance is None:
        return say("untested_evidence", basis=basis)
    where = "left_out" if performance["tested_on"] == LEFT_OUT else "held_back"
    verdict = say(f"verdict.{where}.{strength_of_findings(tier, performance)}", auroc=performance["auroc"])
    return say("tested_evidence", basis=basis, verdict=verdict, auroc=performance["auroc"])


def summarise_tests(evidence: float, findings: Message | None) -> Message:
    """`findings` is the summary of the other findings, if any were used."""
    ratio = round(exp(evidence), 2)
    if findings:
        return say("test_evidence.with_findings", ratio=ratio, findings=findings)
    return say("test_evidence.alone", ratio=ratio)
