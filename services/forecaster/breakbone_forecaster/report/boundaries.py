"""The caller's GeoJSON, as the outlines of the places that it names."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from breakbone_forecaster.messages import say
from breakbone_shared.arrays import Floats
from breakbone_shared.errors import refusal
from breakbone_shared.tables.text import key


class Geometry(BaseModel):
    type: str
    coordinates: Any = None


class Feature(BaseModel):
    id: str | int | None = None
    properties: dict[str, Any] | None = None
    geometry: Geometry | None = None


class FeatureCollection(BaseModel):
    type: Literal["FeatureCollection"]
    features: list[Feature]


def read_boundaries(content: bytes, names: Mapping[str, str]) -> list[tuple[str | None, list[Floats]]]:
    """Each area's location, if it has one, and its rings of longitude and latitude.

    Areas are named by the property that matches most locations or `names`, whatever its case and accents.
    """
    try:
        features = FeatureCollection.model_validate_json(content.removeprefix(b"\xef\xbb\xbf")).features
        areas = [(feature, rings) for feature in features if (rings := _rings(feature.geometry))]
    except ValidationError, ValueError, TypeError, IndexError:
        raise refusal("map", say("bad_map.malformed")) from None
    if not all((np.abs(ring) <= (180, 90)).all() for _, rings in areas for ring in rings):
        raise refusal("map", say("bad_map.projected"))
    known = {key(text): location for location, name in names.items() for text in (name, location)}
    matches: dict[str | None, dict[int, str]] = defaultdict(dict)
    for index, (feature, _) in enumerate(areas):
        for name, value in [(None, feature.id), *(feature.properties or {}).items()]:
            if isinstance(value, str | int) and (location := known.get(key(str(value)))):
                matches[name][index] = location
    if not matches:
        raise refusal("map", say("bad_map.unmatched", example=min(names)))
    named = max(matches.values(), key=lambda found: len(set(found.values())))
    return [(named.get(index), rings) for index, (_, rings) in enumerate(areas)]


def _rings(geometry: Geometry | None) -> list[Floats]:
    if not geometry or geometry.type not in ("Polygon", "MultiPolygon"):
        return []
    polygons = [geometry.coordinates] if geometry.type == "Polygon" else geometry.coordinates
    return [np.array(ring, float)[:, [0, 1]] for polygon in polygons for ring in polygon]
