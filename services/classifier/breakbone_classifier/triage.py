"""The core that the API, the command and the client all call."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress
from math import isnan
from pathlib import Path
from typing import cast, get_args

import numpy as np

from breakbone_classifier.advice import advise
from breakbone_classifier.evidence import NO_FEVER, judge
from breakbone_classifier.explainers import Explainer, further_explanations
from breakbone_classifier.explainers.game import largest_first
from breakbone_classifier.explanation import Games
from breakbone_classifier.inputs import tier_of
from breakbone_classifier.model import load_model, open_bundle
from breakbone_classifier.patients import COLUMN, NAMES, Patients, from_records
from breakbone_classifier.questions import Interviewer, ask
from breakbone_classifier.replies import (
    Assessment,
    Evidence,
    Explanation,
    ModelDescription,
    ModelName,
    PretestSource,
    Question,
    Refusal,
    Tier,
    Urgency,
)
from breakbone_classifier.urgency import Screening, screen
from breakbone_shared.arrays import Flags, Floats
from breakbone_shared.errors import InputError

PATIENTS_PER_SLICE = 256


@dataclass(frozen=True)
class Scores:
    """What is worked out for many patients at once.

    `learned` holds the values of the model's inputs, and `rows` the same encoded. `probability` is NaN for a
    patient who has a fault or no fever.
    """

    patients: Patients
    screening: Screening
    learned: Floats
    rows: Floats
    prior: Floats
    probability: Floats


class Triage:
    """A loaded bundle. `pretest_probability` is the prior for patients who bring none of their own."""

    def __init__(self, bundle: str | Path | None = None, pretest_probability: float | None = None) -> None:
        if faults := from_records([{"pretest_probability": pretest_probability}], numbered=False).faults[0]:
            raise InputError.from_faults(faults)
        self.bundle = open_bundle(bundle)
        self.model, self.settings = load_model(self.bundle)
        self.prior_source: PretestSource = "deployment" if pretest_probability else "bundle"
        self.prior = pretest_probability or self.settings.pretest_probability
        self.games = Games(self.model)
        # Fever is no input to learn: it decides whether the model applies at all.
        self.unlearned = ~np.isin(NAMES, [*self.model.encoder.names, "fever"])
        self.interviewer = Interviewer(self.model)
        self.verdicts = {tier: judge(tier, self.settings.performance.get(tier)) for tier in get_args(Tier)}
        self.observers: list[Callable[[Scores], None]] = []

    def assess(
        self, patient: Mapping[str, object], *, explain: bool = True, explainers: Collection[Explainer] = ()
    ) -> Assessment:
        """A wrong value raises `InputError`, whose `extra` holds the urgency of the valid values."""
        scores = self.score(from_records([patient], numbered=False))
        if faults := scores.patients.faults[0]:
            refusal = _refusal(scores, 0)
            extra = {"id": refusal["id"], "urgency": refusal["urgency"], "advice": refusal["advice"]}
            raise InputError.from_faults(faults, extra)
        return self._assessment(scores, 0, explain, explainers)

    def replies(
        self, patients: Patients, *, explain: bool = True, explainers: Collection[Explainer] = ()
    ) -> Iterator[Assessment | Refusal]:
        """One for each patient, in order."""
        for start in range(0, len(patients), PATIENTS_PER_SLICE):
            scores = self.score(patients[start : start + PATIENTS_PER_SLICE])
            for index, faults in enumerate(scores.patients.faults):
                yield (
                    _refusal(scores, index)
                    if faults
                    else self._assessment(scores, index, explain, explainers)
                )

    def score(self, patients: Patients) -> Scores:
        prior = np.where(np.isnan(patients.pretest), self.prior, patients.pretest)
        learned = self.model.encoder.select(patients.values)
        rows = self.model.encoder.encode(learned)
        probability = np.where(patients.scorable, self.model.probability_of_rows(rows, prior), np.nan)
        scores = Scores(patients, screen(patients), learned, rows, prior, probability)
        for observe in self.observers:
            observe(scores)
        return scores

    def contributions(self, scores: Scores, index: int) -> Floats:
        """One patient's SHAP value for each of `NAMES`."""
        values, row = scores.patients.values[index], scores.rows[index]
        return self.games.contributions(values, row, scores.prior[index], scores.probability[index])

    def describe(self) -> ModelDescription:
        manifest, learned = self.bundle.manifest, self.model.encoder.names
        return {
            **self._name(),
            "model": manifest.model,
            "learned": list(learned),
            "not_learned": _names(self.unlearned),
            "pretest_probability": self.prior,
            "performance": self.settings.performance,
            "training_data": [each.model_dump(mode="json") for each in manifest.training_data],
            "card": self.bundle.card,
        }

    def _assessment(
        self, scores: Scores, index: int, explain: bool, explainers: Collection[Explainer]
    ) -> Assessment:
        values, probability = scores.patients.values[index], float(scores.probability[index])
        urgency, scored = scores.screening.urgency(index), not isnan(probability)
        return {
            "id": scores.patients.ids[index],
            "probability": probability if scored else None,
            "urgency": urgency,
            "explanation": self._explanation(scores, index, explainers) if explain and scored else None,
            "evidence": self._evidence(scores, index, scored),
            "next_question": self._next_question(scores, index, urgency),
            "advice": advise(urgency, values[COLUMN["illness_day"]]),
            "model": self._name(),
        }

    def _explanation(self, scores: Scores, index: int, explainers: Collection[Explainer]) -> Explanation:
        values, prior = scores.patients.values[index], float(scores.prior[index])
        given = ~np.isnan(values)
        contributions = largest_first(_names(given), self.contributions(scores, index)[given])
        explanation: Explanation = {"base_value": prior, "contributions": contributions}
        if explainers:
            game, used = (
                self.games.game(values, scores.rows[index], prior),
                _names(self.games.players(values)),
            )
            return cast(Explanation, {**explanation, **further_explanations(explainers, game, used)})
        return explanation

    def _evidence(self, scores: Scores, index: int, scored: bool) -> Evidence:
        values, encoder = scores.patients.values[index], self.model.encoder
        players = self.games.players(values)
        used = _names(players) if scored else []
        tier = tier_of(used)
        strength, summary = self.verdicts[tier]
        learned = scores.learned[index]
        clipped = ((learned < encoder.low) | (learned > encoder.high)).tolist()
        return {
            "summary": summary if scored else NO_FEVER,
            "tier": tier,
            "strength": strength,
            "performance": self.settings.performance.get(tier),
            "used": used,
            "not_learned": _names(self.unlearned & ~(np.isnan(values) | players)),
            "out_of_range": list(compress(encoder.names, clipped)) if scored else [],
            "pretest_source": self.prior_source if isnan(scores.patients.pretest[index]) else "request",
        }

    def _next_question(self, scores: Scores, index: int, urgency: Urgency) -> Question | None:
        if urgency["not_asked"]:
            return ask(urgency["not_asked"][0], "screening")
        if isnan(scores.probability[index]):
            return None
        return self.interviewer.most_informative(scores.rows[index], scores.prior[index])

    def _name(self) -> ModelName:
        return {"name": self.bundle.manifest.name, "version": self.bundle.manifest.version}


def _names(chosen: Flags) -> list[str]:
    return list(compress(NAMES, chosen.tolist()))


def _refusal(scores: Scores, index: int) -> Refusal:
    patients, urgency = scores.patients, scores.screening.urgency(index)
    faults = patients.faults[index]
    return {
        "id": patients.ids[index],
        "row": patients.rows[index],
        "error": str(InputError.from_faults(faults)),
        "errors": [{"message": fault.message, "field": fault.field, "row": fault.row} for fault in faults],
        "probability": None,
        "urgency": urgency,
        "advice": advise(urgency, patients.values[index, COLUMN["illness_day"]]),
    }
