"""Which model a name stands for: a registered model, or a trained bundle."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypedDict

from pydantic import Field

from breakbone_forecaster.messages import say
from breakbone_forecaster.models import registry
from breakbone_forecaster.models.calibration import Calibrated
from breakbone_forecaster.models.interface import Model
from breakbone_forecaster.models.registry import MODELS, SHIPPED_BUNDLES, Entry
from breakbone_shared.bundle import MANIFEST, STORE_PREFIX, Bundle, load_bundle
from breakbone_shared.errors import BundleError, refusal


class ModelDescription(TypedDict):
    name: str
    kind: Annotated[str, Field(description="The registered model behind the name.")]
    summary: str
    needs_fitting: Annotated[bool, Field(description="It has no bundle, so it must be fitted first.")]
    version: Annotated[str | None, Field(description="The bundle's checksum.")]
    trained_until: datetime.date | None


@dataclass(frozen=True)
class NamedModel:
    """`name` is what the caller said, and `kind` is the registered model behind it."""

    name: str
    kind: str
    bundle: Bundle | None = None

    @property
    def entry(self) -> Entry:
        return MODELS[self.kind]

    @property
    def needs_fitting(self) -> bool:
        return self.entry.needs_bundle and self.bundle is None

    @property
    def covariates(self) -> list[str]:
        """The columns beside the counts that the model reads, once it is fitted."""
        reads_columns = self.bundle and "inputs" in self.entry.fit_options
        return self.bundle.manifest.features[1:] if self.bundle and reads_columns else []

    @cached_property
    def model(self) -> Model:
        """As it is served, with intervals that fit the history in hand."""
        return self.as_trained if self.entry.calibrates_itself else Calibrated(self.kind, self.as_trained)

    @cached_property
    def as_trained(self) -> Model:
        return registry.load(self.bundle) if self.bundle else registry.build(self.kind)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process opens the model again: an ONNX session cannot be sent to it.
        return NamedModel, (self.name, self.kind, self.bundle)

    def describe(self) -> ModelDescription:
        manifest = self.bundle.manifest if self.bundle else None
        dates = [data.until for data in manifest.training_data if data.until] if manifest else []
        return {
            "name": self.name,
            "kind": self.kind,
            "summary": say(f"model_summary.{self.kind}"),
            "needs_fitting": self.needs_fitting,
            "version": (manifest.version or None) if manifest else None,
            "trained_until": max(dates, default=None),
        }


class AvailableModels:
    """The registered models, and `bundles`: each a bundle, a folder of bundles, or `bentoml:NAME`.

    A bundle goes by its folder's name. The only bundle of a kind that needs one also goes by that kind.
    """

    def __init__(self, bundles: Sequence[str] = ()) -> None:
        own: dict[str, NamedModel] = {}
        for choice in (open_bundle(each) for reference in bundles for each in _bundles_at(reference)):
            if choice.name in own or (choice.name in MODELS and choice.name != choice.kind):
                raise BundleError(say("bundle_name_taken", name=choice.name))
            own[choice.name] = choice
        self.choices = {name: _default(name, list(own.values())) for name in MODELS} | own

    def choose(self, name: str) -> NamedModel:
        if name not in self.choices:
            raise refusal("model", say("unknown_model", name=name, choices=", ".join(self.choices)))
        return self.choices[name]

    def choose_or_open(self, name: str) -> NamedModel:
        """For callers on this machine, who may also give a bundle's path."""
        is_bundle = name.startswith(STORE_PREFIX) or Path(name).exists()
        return open_bundle(name) if is_bundle and name not in self.choices else self.choose(name)


def open_bundle(reference: str) -> NamedModel:
    bundle = load_bundle(reference, "forecaster")
    kind = bundle.manifest.model
    if kind not in MODELS or not MODELS[kind].fit:
        raise BundleError(say("unknown_model.stored", name=kind))
    stored = reference.startswith(STORE_PREFIX)
    return NamedModel(reference.split(":")[1] if stored else Path(reference).absolute().name, kind, bundle)


def _default(kind: str, own: list[NamedModel]) -> NamedModel:
    if MODELS[kind].shipped:
        return NamedModel(kind, kind, load_bundle(SHIPPED_BUNDLES / kind, "forecaster"))
    trained = [choice for choice in own if choice.kind == kind]
    return trained[0] if len(trained) == 1 and MODELS[kind].needs_bundle else NamedModel(kind, kind)


def _bundles_at(reference: str) -> list[str]:
    folder = Path(reference)
    inside = [str(manifest.parent) for manifest in sorted(folder.glob(f"[!.]*/{MANIFEST}"))]
    # A volume before the first training holds no bundle yet.
    empty = folder.is_dir() and not any(path.is_file() for path in folder.iterdir())
    return inside if empty or (inside and not (folder / MANIFEST).exists()) else [reference]
