"""From a forecast's question to its result. No Django."""

from encoding.encoder.fields import Field

from .advice import advise
from .trial import OVERLAP, Json, Trial, invent, shrunk, thinned

VERSION = 1
MOST_FILES = 5
MOST_RECORDS = 60_000  # in all files together
NOISES = {"usual": 1.0, "messy": 2.0}
GOOD_ENOUGH = 0.99  # an F1 at which the advice could not tell one field's gain from another's


def forecast(question: Json) -> Json:
    """The same question always gets the same answer."""
    files = sorted(question["files"], key=lambda file: -file["records"])[:MOST_FILES]
    sizes, scale = shrunk(files, MOST_RECORDS), MOST_RECORDS / sum(file["records"] for file in files)
    result: Json = {
        "version": VERSION,
        "records": sizes,
        "total": sum(sizes),
        "smaller_by": round(sum(file["records"] for file in question["files"]) / sum(sizes), 1),
        "without_profile": sum(file["completeness"] is None for file in files),
        "overlap": OVERLAP,
    }
    fields, population, limit = [*map(Field, question["fields"])], question["population"], question["rarity_limit"]
    for name, noise in NOISES.items():
        parties, truth = invent(fields, files, sizes, noise)
        parties = thinned(parties, [file["completeness"] for file in files])
        # Which records can be linked depends on the real population, as that decides which values are rare.
        trial = Trial(parties, truth, fields, population, limit)
        quality = trial.quality()
        if scale < 1:  # But who meets a stranger depends on how nearly the files fill the population.
            trial = Trial(parties, truth, fields, max(round(population * scale), *sizes), limit)
        result[name] = quality | trial.privacy()
    return result | {"advice": advise(question, files) if result["usual"]["f1"] < GOOD_ENOUGH else None}
