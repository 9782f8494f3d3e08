"""How each compared field behaves."""

from typing import Any

import numpy as np

from encoding.encoder.fields import Field

from ..engine.classify import scorer_of
from ..engine.linking import Linkage
from ..engine.measures import ratio

_PART_LABELS = {
    "name": "Whole name",
    "birth_year": "Birth year",
    "birthday": f"{Field.BIRTH_DATE.label}: day and month",
    "house_number": f"{Field.STREET.label}: house number",
    "road": f"{Field.STREET.label}: road",
}


def field_label(name: str) -> str:
    """What a run compares, in the schema's words. It compares a birth date and a street address part by part."""
    return _PART_LABELS.get(name) or Field(name).label


def describe(linkage: Linkage) -> list[dict[str, Any]]:
    """Agreement is among the linked pairs in which both records have the field. Weights are in bits."""
    distances = linkage.candidates.distances[linkage.linked]
    weights = scorer_of(linkage.learnt).weights.round(1).tolist() if "ratios" in linkage.learnt else None
    counts = [(int(np.count_nonzero(column == 0)), int(np.count_nonzero(column >= 0))) for column in distances.T]
    return [
        {
            "name": name,
            "present": ratio(held, len(distances)) if len(distances) else None,
            "agreement": ratio(same, held) if held else None,
            "weight_if_same": weights and weights[place][0],
            "weight_if_different": weights and weights[place][1],
        }
        for place, (name, (same, held)) in enumerate(zip(linkage.fields, counts, strict=True))
    ]
