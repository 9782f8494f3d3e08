"""Which one change would help a schema most: each is rehearsed on the same few invented people."""

from collections.abc import Sequence

from encoding.encoder.fields import Field
from encoding.encoder.salted.schema import SaltedSchema
from encoding.encoder.schema import in_order, parts_of

from .trial import Json, Trial, invent, shrunk, thinned

MOST_RECORDS = 10_000  # in all files together; there are a dozen trials
LEAST_GAIN = 0.003  # in F1; less is chance, with so few records
_LIMITS = next(option.choices for option in SaltedSchema.OPTIONS if option.name == "rarity_limit")


def advise(question: Json, files: Sequence[Json]) -> list[Json]:
    """The changes that gain, best first. `files` are those of the question's that are rehearsed."""
    fields, limit = [*map(Field, question["fields"])], question["rarity_limit"]
    parties, truth = invent(in_order(Field), files, shrunk(files, MOST_RECORDS), 1.0)

    def quality(chosen: Sequence[Field], limit: float, supposed: Field | None = None) -> Json:
        """Every file is given the `supposed` field, whatever its profile says."""
        shares = [
            {name: share for name, share in (file["completeness"] or {}).items() if name != supposed} for file in files
        ]
        return Trial(thinned(parties, shares), truth, in_order(chosen), question["population"], limit).quality()

    changes = []
    for field in Field:
        if not set(field.parts) <= set(parts_of(fields)):
            is_shared = len(_holders(files, field)) >= 2
            about = {"field": field.value, "label": field.label, "rarity_limit": limit}
            about |= {"held_by": _holders(question["files"], field), "is_shared": is_shared}
            changes.append((about, quality([*fields, field], limit, None if is_shared else field)))
    for looser in (each for each in _LIMITS if each > limit):
        about = {"field": None, "rarity_limit": looser, "held_by": [], "is_shared": False}
        changes.append((about, quality(fields, looser)))
    now = quality(fields, limit)
    gains = [
        about | {f"{name}_gain": round(then[name] - now[name], 4) for name in ("f1", "recall", "precision")}
        for about, then in changes
    ]
    return sorted((each for each in gains if each["f1_gain"] >= LEAST_GAIN), key=lambda each: -each["f1_gain"])


def _holders(files: Sequence[Json], field: Field) -> list[str]:
    return [file["custodian"] for file in files if (file["completeness"] or {}).get(field)]
