"""What sets each published method apart. Everything else is shared between them."""

from dataclasses import dataclass, replace
from typing import Literal

Learner = Literal["network", "forest", "svm", "tree", "mlp"]


@dataclass(frozen=True)
class Architecture:
    """One member of the LSTM family. `units` has an entry for each stacked layer."""

    units: tuple[int, ...]
    attention: Literal["periods", "inputs"] | None = None
    normalise_inputs: bool = False
    dropout: float = 0.0
    dropout_at_prediction: bool = False
    capped_gate: bool = False


@dataclass(frozen=True)
class Recipe:
    """`derived` names the inputs that the method computes from the counts."""

    name: str
    summary: str
    learner: Learner
    look_back: int
    architecture: Architecture | None = None
    derived: tuple[str, ...] = ()


_SINGLE = Architecture((4,), normalise_inputs=True, dropout=0.2)
_STACKED = replace(_SINGLE, units=(4, 4))
_ATTENTION_FAMILY = {
    "lstm": ("An LSTM of four units", Architecture((4,))),
    "s-lstm": ("Two stacked LSTMs", _STACKED),
    "ta-lstm": ("An LSTM with attention over periods", replace(_SINGLE, attention="periods")),
    "sta-lstm": ("Two stacked LSTMs with attention over periods", replace(_STACKED, attention="periods")),
    "sa-lstm": ("An LSTM with attention over inputs", replace(_SINGLE, attention="inputs")),
    "ssa-lstm": ("Two stacked LSTMs with attention over inputs", replace(_STACKED, attention="inputs")),
}

RECIPES = {
    recipe.name: recipe
    for recipe in (
        *(Recipe(name, summary, "network", 4, shape) for name, (summary, shape) in _ATTENTION_FAMILY.items()),
        Recipe(
            "pop-lstm",
            "An LSTM whose output gate is capped at one half",
            "network",
            21,
            Architecture((16,), capped_gate=True),
            ("growth",),
        ),
        Recipe(
            "dropout-lstm",
            "Three stacked LSTMs whose dropout stays on at prediction",
            "network",
            4,
            Architecture((24, 24, 24), dropout=0.2, dropout_at_prediction=True),
            ("rt", "cluster"),
        ),
        Recipe("quantile-forest", "A quantile regression forest", "forest", 4, derived=("rt", "cluster")),
        Recipe("svm", "Support vector regression with a radial kernel", "svm", 4),
        Recipe("tree", "A regression tree", "tree", 4),
        Recipe("mlp", "A perceptron with one hidden layer of 100 units", "mlp", 4),
    )
}
