"""LIME and integrated gradients, which the API adds to its SHAP values on request."""

from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias

from breakbone_classifier.explainers.game import Game
from breakbone_classifier.explainers.gradients import IntegratedGradients, explain_by_gradients
from breakbone_classifier.explainers.surrogate import Lime, explain_by_lime

__all__ = ["Explainer", "Game", "IntegratedGradients", "Lime", "further_explanations"]

Explainer: TypeAlias = Literal["lime", "integrated_gradients"]

_METHODS = {"lime": explain_by_lime, "integrated_gradients": explain_by_gradients}


def further_explanations(
    explainers: Collection[Explainer], game: Game, findings: Sequence[str]
) -> dict[str, object]:
    """Each wanted explanation under its name. `findings` names the columns that `game` takes."""
    return {name: explain(game, findings) for name, explain in _METHODS.items() if name in explainers}
