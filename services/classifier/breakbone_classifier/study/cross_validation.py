"""Repeated, stratified cross-validation of every model on the same folds."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.model_selection import RepeatedStratifiedKFold

from breakbone_classifier.messages import say
from breakbone_classifier.study.comparators import NETWORK
from breakbone_classifier.study.fold_scores import (
    THRESHOLD,
    Estimate,
    decision_scores,
    estimate,
    probability_scores,
)
from breakbone_classifier.study.sample import Sample
from breakbone_shared.arrays import Flags, Floats, Integers
from breakbone_shared.errors import InputError

type Split = tuple[Integers, Integers]

SCORES = ("auroc", "accuracy", "precision", "recall", "specificity", "f1", "brier", "training_accuracy")
FEWEST_IN_FOLD = 2
# Training accuracy is measured on this many rows at most: nearest neighbours cost their square.
TRAINING_ROWS_SCORED = 5000


@dataclass(frozen=True)
class Validation:
    """`scores` holds a dict for each model and split. `probabilities` are those of held-out patients,
    split after split, and `dengue` is their outcome."""

    folds: int
    scores: Mapping[str, Sequence[Mapping[str, float]]]
    probabilities: Mapping[str, Floats]
    dengue: Flags

    def estimate(self, name: str, score: str) -> Estimate | None:
        return estimate(self._by_fold(name, score), self.folds)

    def mean(self, name: str, score: str) -> float:
        return float(self._by_fold(name, score).mean())

    def lead_over_network(self, name: str) -> Estimate | None:
        """In AUROC, paired by fold."""
        return estimate(self._by_fold(name, "auroc") - self._by_fold(NETWORK, "auroc"), self.folds, lowest=-1)

    @property
    def ranking(self) -> list[str]:
        """The models, from the highest AUROC down."""
        return sorted(self.probabilities, key=lambda name: -self.mean(name, "auroc"))

    @property
    def clearly_ahead(self) -> list[str]:
        """The models whose lead over the network has an interval above 0."""
        return [name for name in self.ranking if (lead := self.lead_over_network(name)) and lead.low > 0]

    def table(self) -> pl.DataFrame:
        """A row for each model or reference, and each score that it has."""
        names = dict.fromkeys([*self.ranking, *self.scores])
        rows = [
            {"model": name, "score": score, **found._asdict()}
            for name in names
            for score in SCORES
            if (found := self.estimate(name, score))
        ]
        return pl.DataFrame(rows).with_columns(pl.col(pl.Float64).round(4))

    def _by_fold(self, name: str, score: str) -> Floats:
        return np.array([fold.get(score, np.nan) for fold in self.scores[name]])


def make_splits(dengue: Flags, folds: int, repeats: int, seed: int) -> list[Split]:
    most = min(dengue.sum(), (~dengue).sum()) // FEWEST_IN_FOLD
    if folds > most:
        raise InputError(say("too_many_folds", most=int(most), least=FEWEST_IN_FOLD))
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return list(splitter.split(dengue, dengue))


def cross_validate(
    sample: Sample,
    models: Mapping[str, Any],
    references: Mapping[str, Flags],
    splits: Sequence[Split],
    folds: int,
    advance: Callable[[], object],
) -> Validation:
    """`references` are fixed rules, as whom each calls dengue; they are scored on the same folds."""
    dengue = sample.dengue
    scores, probabilities = defaultdict(list), defaultdict(list)
    for train, test in splits:
        inputs, seen = sample.inputs(train), train[:: -(-len(train) // TRAINING_ROWS_SCORED)]
        for name, model in models.items():
            model.fit(inputs[train], dengue[train])
            probability, recalled = (model.predict_proba(inputs[rows])[:, 1] for rows in (test, seen))
            training = {"training_accuracy": np.mean((recalled > THRESHOLD) == dengue[seen])}
            scores[name].append(probability_scores(probability, dengue[test]) | training)
            probabilities[name].append(probability)
            advance()
        for name, called in references.items():
            scores[name].append(decision_scores(called[test], dengue[test]))
    joined = {name: np.concatenate(parts) for name, parts in probabilities.items()}
    return Validation(folds, dict(scores), joined, np.concatenate([dengue[test] for _, test in splits]))
