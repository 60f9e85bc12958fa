"""A loaded bundle, and what it says of each patient."""

from dataclasses import dataclass
from functools import cache
from itertools import compress
from math import isnan
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args

import numpy as np
from pydantic import Field

from breakbone_classifier.clinical.interview import NextQuestion
from breakbone_classifier.messages import say
from breakbone_classifier.model.dengue_tests import DAY, LABORATORY_TESTS, TESTS, evidence_of_tests
from breakbone_classifier.model.information import InformationGain
from breakbone_classifier.model.inputs import Tier, tier_of
from breakbone_classifier.model.network import load_model, open_bundle, posterior
from breakbone_classifier.model.reliability import (
    STRENGTHS,
    Evidence,
    Performance,
    PretestSource,
    Strength,
    rank_of_tests,
    strength_of_findings,
    summarise_findings,
    summarise_tests,
)
from breakbone_classifier.patients.matrix import (
    COLUMN,
    IMPLICATIONS,
    NAMES,
    Patients,
    by_pattern,
    implied,
    names_of,
)
from breakbone_classifier.patients.records import from_records
from breakbone_shared.arrays import Flags, Floats
from breakbone_shared.bundle import Bundle
from breakbone_shared.errors import InputError
from breakbone_shared.messages import Message, language


class ModelName(TypedDict):
    name: str
    version: str


class ModelDescription(ModelName):
    model: str
    learned: list[str]
    not_learned: list[str]
    pretest_probability: float
    performance: dict[Tier, Performance]
    training_data: list[dict[str, Any]]
    card: Annotated[str, Field(description="The model card, in Markdown.")]


@dataclass(frozen=True)
class Estimates:
    """`learned` holds the values of the model's inputs, and `rows` the same encoded.

    `tests` is the log likelihood ratio of the test results, and `used` says which findings count.
    `probability` is NaN for a patient who has a fault or no fever.
    """

    patients: Patients
    learned: Floats
    rows: Floats
    prior: Floats
    tests: Floats
    used: Flags
    probability: Floats


class Estimator:
    """`pretest_probability` is the prior for patients who bring none of their own."""

    def __init__(
        self, bundle: Bundle | str | Path | None = None, pretest_probability: float | None = None
    ) -> None:
        if faults := from_records([{"pretest_probability": pretest_probability}], numbered=False).faults[0]:
            raise InputError.from_faults(faults)
        self.bundle = open_bundle(bundle)
        self.model, self.settings = load_model(self.bundle)
        self.prior_source: PretestSource = "deployment" if pretest_probability else "bundle"
        self.prior = pretest_probability or self.settings.pretest_probability
        self.learned = np.isin(NAMES, self.model.encoder.names)
        self.counted = self.learned | np.isin(NAMES, TESTS)
        self.is_laboratory_test = np.isin(NAMES, LABORATORY_TESTS)
        self.implications = [(sign, general) for sign, general in IMPLICATIONS if self.learned[general]]
        # Fever is no input to learn: it decides whether the model applies at all.
        self.unlearned = ~self.counted & (np.array(NAMES) != "fever")
        self.information = InformationGain(self.model)
        self._ranks = {
            tier: STRENGTHS.index(strength_of_findings(tier, self.settings.performance.get(tier)))
            for tier in get_args(Tier)
        }
        # The tests' evidence comes from a table, so there are only so many of these.
        self._verdict = cache(self._judge)

    def estimate(self, patients: Patients) -> Estimates:
        prior = np.where(np.isnan(patients.pretest), self.prior, patients.pretest)
        learned = self.model.encoder.select(patients.values)
        rows = self.model.encoder.encode(learned)
        tests = evidence_of_tests(patients.values)
        # With nothing known, a network's rounding must not move the prior.
        evidence = self.model.evidence(rows) * rows.any(axis=1) + tests
        probability = np.where(patients.scorable, posterior(prior, evidence), np.nan)
        return Estimates(patients, learned, rows, prior, tests, self._used(patients.values), probability)

    def _used(self, values: Floats) -> Flags:
        """A no that a specific yes overrules does not count. The day counts beside a laboratory test."""
        known = ~np.isnan(values)
        used: Flags = known & self.counted
        used[:, COLUMN[DAY]] |= known[:, COLUMN[DAY]] & (known @ self.is_laboratory_test)
        for patient, sign, general in implied(values):
            if self.learned[general]:
                used[patient, sign], used[patient, general] = True, values[patient, general] == 1
        return used

    def evidence(self, estimates: Estimates, index: int) -> Evidence:
        encoder, used = self.model.encoder, estimates.used[index]
        scored = not isnan(estimates.probability[index])
        tests = float(estimates.tests[index]) if scored else 0
        tier = tier_of(list(compress(encoder.names, estimates.rows[index, 1::2].tolist())) if scored else [])
        strength, summary = (
            self._verdict(tier, tests, language.get()) if scored else ("none", say("no_probability"))
        )
        learned = estimates.learned[index]
        clipped = ((learned < encoder.low) | (learned > encoder.high)).tolist()
        return {
            "summary": summary,
            "code": summary.code,
            "parameters": dict(summary.parameters),
            "tier": "test" if tests else tier,
            "strength": strength,
            "performance": self.settings.performance.get(tier),
            "used": names_of(used) if scored else [],
            "not_learned": names_of(self.unlearned & ~(np.isnan(estimates.patients.values[index]) | used)),
            "out_of_range": list(compress(encoder.names, clipped)) if scored else [],
            "pretest_source": self.prior_source if isnan(estimates.patients.pretest[index]) else "request",
        }

    def _judge(self, tier: Tier, tests: float, _lang: str) -> tuple[Strength, Message]:
        summary = summarise_findings(tier, self.settings.performance.get(tier))
        if tests:
            summary = summarise_tests(tests, None if tier == "none" else summary)
        return STRENGTHS[max(self._ranks[tier], int(rank_of_tests(tests)))], summary

    def strengths(self, estimates: Estimates) -> list[str]:
        """Every patient's `evidence.strength`, without the rest of the evidence."""
        names, known = self.model.encoder.names, estimates.rows[:, 1::2] > 0
        of_findings = by_pattern(names, known, lambda used: self._ranks[tier_of(used)])
        ranks = np.maximum(of_findings, rank_of_tests(estimates.tests)) * ~np.isnan(estimates.probability)
        return [STRENGTHS[rank] for rank in ranks.astype(int).tolist()]

    def most_informative(self, estimates: Estimates, index: int) -> NextQuestion | None:
        if isnan(estimates.probability[index]):
            return None
        passed = estimates.patients.cannot_answer[index] if estimates.patients.cannot_answer else ()
        after_tests = float(posterior(estimates.prior[index], estimates.tests[index]))
        return self.information.most_informative(estimates.rows[index], after_tests, passed)

    def name(self) -> ModelName:
        return {"name": self.bundle.manifest.name, "version": self.bundle.manifest.version}

    def describe(self) -> ModelDescription:
        manifest = self.bundle.manifest
        return {
            **self.name(),
            "model": manifest.model,
            "learned": list(self.model.encoder.names),
            "not_learned": names_of(self.unlearned),
            "pretest_probability": self.prior,
            "performance": self.settings.performance,
            "training_data": [each.model_dump(mode="json") for each in manifest.training_data],
            "card": self.bundle.card,
        }
