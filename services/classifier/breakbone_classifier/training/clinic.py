"""Training on a clinic's own files, and comparing the result with the default on patients held back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tqdm import tqdm

from breakbone_classifier.model import load_model, open_bundle
from breakbone_classifier.training.bundling import build_bundle, summarise_performance
from breakbone_classifier.training.card import TIER_NAMES, table, write_card
from breakbone_classifier.training.cohort import Cohort
from breakbone_classifier.training.evaluation import Predictions, auroc, pooled, predict, score_rows
from breakbone_classifier.training.recipe import Recipe
from breakbone_classifier.training.splits import FOLDS, later_patients, splits_by_time
from breakbone_shared.bundle import Bundle
from breakbone_shared.errors import InputError


@dataclass(frozen=True)
class Trained:
    """`comparison` is Markdown, and part of the model card too."""

    bundle: Bundle
    comparison: str


def train_for_clinic(
    cohorts: Sequence[Cohort], name: str, base: Bundle | None = None, seed: int = 0
) -> Trained:
    _check_sources(cohorts, base)
    base_model, base_settings = load_model(base) if base else (None, None)
    recipe, splits = Recipe(base=base_model, seed=seed), later_patients(cohorts)
    with tqdm(total=recipe.count_fits(cohorts, splits), unit="fit", desc="Training") as progress:
        recipe = replace(recipe, on_fit=progress.update)
        own, model = recipe.test(splits), recipe.train(cohorts)
    default_bundle = open_bundle(None)
    default = pooled(
        predict(load_model(default_bundle)[0], (each for _, testing in splits for each in testing))
    )
    comparison = _comparison(cohorts, own, default, default_bundle)
    scores = {"held_out": own, "default": default}
    own_rows, default_rows = (
        [row for each in tested for row in score_rows(each)] for tested in scores.values()
    )
    performance = summarise_performance(own_rows, "its own clinics' patients who were held back")
    start = f"on top of {base.manifest.name} ({base.manifest.version})" if base else "from scratch"
    notes = f"Trained {start}, calibrated by cross-validation, untested elsewhere.\n\n{comparison}"
    tests = {"On patients held back": own_rows, "The default model on the same patients": default_rows}
    bundle = build_bundle(
        model,
        cohorts,
        name=name,
        seed=seed,
        performance=(base_settings.performance if base_settings else {}) | performance,
        scores={
            kind: [row for row in rows if row["group"] == "all"]
            for kind, rows in (("held_out", own_rows), ("default", default_rows))
        },
        card=write_card(name, model, cohorts, notes, tests),
        base=base,
    )
    return Trained(bundle, comparison)


def _check_sources(cohorts: Sequence[Cohort], base: Bundle | None) -> None:
    [(name, count)] = Counter(cohort.name for cohort in cohorts).most_common(1)
    if count > 1:
        raise InputError(f"Two files are called {name}; give each once, under a name of its own.")
    for cohort in cohorts:
        if base and _has_seen(base, cohort):
            raise InputError(
                f"{cohort.name} already trained {base.manifest.name}, so it cannot test the result. "
                "Train from scratch, or on new patients under another file name."
            )


def _has_seen(bundle: Bundle, cohort: Cohort) -> bool:
    return any(each.source == cohort.name for each in bundle.manifest.training_data)


def _comparison(
    cohorts: Sequence[Cohort],
    own: Sequence[Predictions],
    default: Sequence[Predictions],
    default_bundle: Bundle,
) -> str:
    rows = [_compare(*pair) for pair in zip(own, default, strict=True)]
    header = ("Cohort", "Inputs", "Patients", "AUROC", "Default's", "Difference (95% interval)", "Better")
    methods = [
        f"- {each.name}: tested "
        + ("on its latest quarter" if splits_by_time(each) else f"by {FOLDS}-fold cross-validation")
        + (
            ". It trained the default, whose score is therefore too high."
            if _has_seen(default_bundle, each)
            else "."
        )
        for each in cohorts
    ]
    return table(header, rows) + "\n\n" + "\n".join(methods)


def _compare(own: Predictions, default: Predictions) -> tuple[object, ...]:
    dengue = own.cohort.dengue
    difference, error = auroc(own.evidence, dengue, less=default.evidence)
    low, high = difference - 1.96 * error, difference + 1.96 * error
    return (
        own.cohort.name,
        TIER_NAMES[own.tier],
        f"{len(dengue):,}",
        *(f"{auroc(each.evidence, dengue)[0]:.3f}" for each in (own, default)),
        f"{difference:+.3f} ({low:+.3f} to {high:+.3f})",
        "this model" if low > 0 else "the default" if high < 0 else "neither, clearly",
    )
