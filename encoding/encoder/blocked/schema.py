"""The blocks' settings, and the fakes that a file needs under them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..classic.base import BLOCKING, FilterRows
from ..classic.filters import Filters
from ..classic.plan import Chance
from ..classic.schema import ClassicSchema
from ..errors import EncoderError
from ..extract import Extract
from ..fakes import Fakes
from ..keyed.schema import keyed
from ..options import Option, OptionError
from ..ppirl.generalising import group_sizes
from ..progress import Progress
from ..records import Records
from .inventing import invented
from .labels import LABELLINGS, Labelling
from .noise import noise, shift

DELTA = 1e-9

_BY = Option(
    "block_by",
    "Blocks",
    "birth_5",
    "Only records in the same block are compared, so an error in these values loses the link.",
    {name: each.label for name, each in LABELLINGS.items()},
)
_SIZES = Option(
    "sizes",
    "Protection of the blocks' sizes",
    "suppress",
    "No real record is dropped, and one without a block is compared with everyone. Fakes cost a few doubtful links.",
    {
        "suppress": "k-anonymous: people in a block of under k are sent without it",
        "pad": "Fake records bring each block up to k",
        "level": "Fake records bring each block up to the largest",
        "noise": "Differentially private: each block gets a random number of fake records",
    },
)
_K = Option("k", "Smallest block (k)", 5, least=2, most=1000, group="Strength")
_EPSILON = Option("epsilon", "Epsilon", 1.0, "A lower one needs more fakes.", least=0.05, most=10, group="Strength")


@dataclass(frozen=True)
class BlockedSchema(ClassicSchema):
    encoding = "blocked"
    label = "Classic CLK in protected blocks"
    summary = (
        "Classic filters, compared only within blocks that are k-anonymous, padded with fake records or differentially"
        " private in size. The filters protect no more than before, so every custodian must consent."
    )
    OPTIONS = (_BY, _SIZES, _K, _EPSILON, *(each for each in ClassicSchema.OPTIONS if each != BLOCKING))

    def __post_init__(self) -> None:
        super().__post_init__()
        if not set(self.labelling.parts) <= set(self.parts):
            raise OptionError(_BY, f"The fields do not allow these blocks: {self.labelling.label}.")
        if self._sizes == "noise" and not self.labelling.listed:
            raise OptionError(_SIZES, "Private sizes need blocks that can be listed in advance: by sex and birth year.")

    @property
    def labelling(self) -> Labelling:
        return LABELLINGS[self.options[_BY.name]]

    @property
    def _sizes(self) -> str:
        return str(self.options[_SIZES.name])

    @property
    def block_keys(self) -> int:
        return 1

    @property
    def blocking(self) -> str:
        return "labels"

    @property
    def most_fakes(self) -> int:
        return 0 if self._sizes == "suppress" else 4 * self.population + 50_000

    @property
    def consequences(self) -> dict[str, str]:
        strength = {"noise": (_EPSILON,), "level": ()}.get(self._sizes, (_K,))
        told = {each.label: each.shown(self.options[each.name]) for each in (_BY, _SIZES, *strength)}
        if self._sizes == "noise":
            told["Delta"] = f"{DELTA:g}"
        if self.most_fakes:
            told["Fake records"] = "Left out of your results. Like any strangers, they cost a few doubtful links"
        return super().consequences | told

    @property
    def exposure(self) -> str:
        fakes = " Fakes have no housemates or repeats, and seldom link or change, so some can be picked out."
        return (
            f"{super().exposure} It also sees which records share a block. Only the blocks' sizes are protected: not"
            " the filters, the links, or the number of changes from one upload to the next."
        ) + fakes * bool(self.most_fakes)

    def extended(self, extract: Extract, path: Path) -> Extract:
        extract, people = super().extended(extract, path), extract.records.one_each
        without = np.count_nonzero(self.labelling.of(people).codes == 0) + len(self.withheld(people))
        note = f"People who are sent without a block, and are compared with everyone: {without:,}."
        return replace(extract, notes=[*extract.notes, note])

    def withheld(self, records: Records) -> NDArray[np.intp]:
        labels = self.labelling.of(records)
        is_small = group_sizes([labels], len(records)) < self.options[_K.name]
        return np.flatnonzero(is_small & (labels.codes != 0) & (self._sizes == "suppress"))

    def fakes(self, records: Records, pseudonyms: NDArray[np.uint8], key: bytes) -> Fakes | None:
        if not self.most_fakes:
            return None
        counts = self._shortfalls(records, Chance(key))
        if (total := sum(counts.values())) > self.most_fakes:
            raise EncoderError(
                f"These blocks would need {total:,} fake records, and the limit is {self.most_fakes:,}. Ask the"
                " coordinator for other blocks, or for less padding."
            )
        return invented(records, pseudonyms, self.labelling, counts, Chance(key))

    def _shortfalls(self, records: Records, chance: Chance) -> dict[str, int]:
        if self._sizes == "noise":
            epsilon = self.options[_EPSILON.name]
            usual = shift(epsilon, DELTA)
            return {block: max(0, usual + noise(epsilon, chance, block)) for block in self.labelling.listed}
        labels = self.labelling.of(records)
        sizes = {block: size for block, size in zip(labels.values, labels.counts().tolist(), strict=True) if block}
        goal = self.options[_K.name] if self._sizes == "pad" else max(sizes.values(), default=0)
        return {block: goal - size for block, size in sizes.items() if 0 < size < goal}

    def _encode(
        self, records: Records, shared_key: bytes, own_key: bytes, pseudonyms: NDArray[np.uint8], progress: Progress
    ) -> FilterRows:
        filters, labels = Filters(self.plan(Chance(shared_key), Chance(own_key)), records), self.labelling.of(records)
        blocks = keyed(shared_key, (block and f"block\x1f{block}" for block in labels.values))[labels.codes, None]
        blocks[self.withheld(records)] = 0
        return FilterRows(
            self, pseudonyms, self.unlinkable(records), progress, lambda at: filters.of(at, pseudonyms[at]), blocks
        )
