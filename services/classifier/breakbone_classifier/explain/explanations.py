"""One patient's explanation. A coalition's worth is the probability when only its findings are known."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from math import log
from typing import Literal, NotRequired, TypedDict

import numpy as np

from breakbone_classifier.explain.game import Game, largest_first
from breakbone_classifier.explain.integrated_gradients import IntegratedGradients, explain_by_gradients
from breakbone_classifier.explain.lime import Lime, explain_by_lime
from breakbone_classifier.explain.players import Players, Shown
from breakbone_classifier.explain.sampled_shapley import sampled_values
from breakbone_classifier.model.dengue_tests import DAY, LABORATORY_TESTS, evidence_of_tests
from breakbone_classifier.model.estimator import Estimates, Estimator
from breakbone_classifier.patients.matrix import COLUMN, NAMES, names_of
from breakbone_shared.arrays import Floats, Integers

Explainer = Literal["lime", "integrated_gradients"]
PATTERNS_KEPT = 64


class Explanation(TypedDict):
    """SHAP values of the findings given. With `base_value`, the prior, they add up to the probability."""

    base_value: float
    contributions: dict[str, float]
    lime: NotRequired[Lime]
    integrated_gradients: NotRequired[IntegratedGradients]


class Explanations:
    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator
        # For each of `NAMES`, the encoded columns that hold it: none, if it is not learned.
        columns = estimator.model.encoder.columns.repeat(2)
        self.own_columns = np.eye(len(NAMES), dtype=np.float32)[:, columns].copy()
        names = estimator.model.encoder.names
        self.groups = _groups(
            [
                *(group for each in estimator.settings.stages for group in each.groups(names)),
                *((NAMES[sign], NAMES[general]) for sign, general in estimator.implications),
                (*LABORATORY_TESTS, DAY),
            ]
        )
        self._players_for = lru_cache(PATTERNS_KEPT)(self._arrange)

    def explain(
        self, estimates: Estimates, index: int, explainers: Collection[Explainer] = ()
    ) -> Explanation:
        values = estimates.patients.values[index]
        given = ~np.isnan(values)
        explanation: Explanation = {
            "base_value": float(estimates.prior[index]),
            "contributions": largest_first(names_of(given), self.contributions(estimates, index)[given]),
        }
        if explainers:
            game, used = self.game(estimates, index), names_of(estimates.used[index])
            if "lime" in explainers:
                explanation["lime"] = explain_by_lime(game, used)
            if "integrated_gradients" in explainers:
                explanation["integrated_gradients"] = explain_by_gradients(game, used)
        return explanation

    def contributions(self, estimates: Estimates, index: int) -> Floats:
        """A SHAP value for each of `NAMES`; they add up to the probability less the prior."""
        players, contributions = self._players(estimates, index), np.zeros(len(NAMES))
        if not (count := len(players.groups)):
            return contributions
        if players.exact:
            solver, shown = players.exact
            values = solver.values(self._log_odds(estimates, index, players, shown))
        else:
            values = sampled_values(self.game(estimates, index), count)
        change = estimates.probability[index] - estimates.prior[index]
        contributions[players.used] = values + (change - values.sum()) / count
        return contributions

    def game(self, estimates: Estimates, index: int) -> Game:
        """The probability as a function of which of the findings used are known."""
        players = self._players(estimates, index)

        def probability(coalitions: Floats) -> Floats:
            log_odds = self._log_odds(estimates, index, players, players.shown_by(coalitions))
            return 0.5 + np.tanh(log_odds / 2) / 2

        return probability

    def _log_odds(self, estimates: Estimates, index: int, players: Players, shown: Shown) -> Floats:
        prior, rows = estimates.prior[index], shown.columns * estimates.rows[index]
        log_odds = log(prior / (1 - prior)) + self.estimator.model.evidence(rows)
        if estimates.tests[index]:
            of_subsets = evidence_of_tests(players.test_subsets * estimates.patients.values[index])
            log_odds += of_subsets.astype(np.float32) @ shown.test_subsets
        return log_odds

    def _players(self, estimates: Estimates, index: int) -> Players:
        values = estimates.patients.values[index]
        implying = tuple(pair for pair in self.estimator.implications if values[pair[0]] == 1)
        return self._players_for(estimates.used[index].tobytes(), implying)

    def _arrange(self, used: bytes, implying: Iterable[tuple[int, int]]) -> Players:
        """A specific yes reveals its general sign too."""
        reveals = self.own_columns.copy()
        for sign, general in implying:
            reveals[sign] += reveals[general]
        return Players(np.frombuffer(used, dtype=bool), reveals, self.groups)


def _groups(linked: Iterable[Sequence[str]]) -> Integers:
    """A number for each of `NAMES`. Findings of different numbers add to the log-odds independently."""
    groups = np.arange(len(NAMES))
    for names in linked:
        joined = groups[[COLUMN[name] for name in names]]
        groups[np.isin(groups, joined)] = joined[0]
    return groups
