"""SHAP values for one patient. A coalition's worth is the probability when only its findings are known."""

import numpy as np

from breakbone_classifier.explainers import Game
from breakbone_classifier.model import DengueModel, posterior
from breakbone_classifier.patients import IMPLICATIONS, NAMES
from breakbone_classifier.shapley import shapley_values
from breakbone_shared.arrays import Flags, Floats


class Games:
    """Sets up the game that explains each patient."""

    def __init__(self, model: DengueModel) -> None:
        self.model = model
        # For each of `NAMES`, the encoded columns that hold it: none, if it is not learned.
        self.own_columns = np.eye(len(NAMES), dtype=np.float32)[:, model.encoder.columns.repeat(2)].copy()
        self.learned = np.isin(NAMES, model.encoder.names)
        self.implications = [(sign, general) for sign, general in IMPLICATIONS if self.learned[general]]

    def players(self, values: Floats) -> Flags:
        """Which of a patient's findings the model uses. A no that a specific yes overrules is not one."""
        players: Flags = self.learned & ~np.isnan(values)
        for sign, general in self.implications:
            if values[sign] == 1:
                players[sign], players[general] = True, values[general] == 1
        return players

    def game(self, values: Floats, row: Floats, prior: float) -> Game:
        """The probability as a function of which of a patient's `players` are known."""
        implying = [(sign, general) for sign, general in self.implications if values[sign] == 1]
        reveals = self.own_columns.copy() if implying else self.own_columns
        for sign, general in implying:
            reveals[sign] += reveals[general]
        reveals = reveals[self.players(values)]
        shown = reveals * row

        def worth(coalitions: Floats) -> Floats:
            # Two findings in a coalition may reveal the same column, which must still count once.
            rows = np.minimum(coalitions @ reveals, 1) * row if implying else coalitions @ shown
            return posterior(prior, self.model.evidence(rows))

        return worth

    def contributions(self, values: Floats, row: Floats, prior: float, probability: float) -> Floats:
        """One for each of `NAMES`; they add up to `probability - prior`."""
        players, contributions = self.players(values), np.zeros(len(NAMES))
        game = self.game(values, row, prior)
        contributions[players] = shapley_values(game, int(np.count_nonzero(players)), probability - prior)
        return contributions
