"""What the encodings other than the default share: their settings are their options, and they need consent."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .options import Values, completed
from .progress import Progress
from .pseudonyms import sortable
from .schema import Draft, Schema

_CHUNK_BYTES = 1 << 22

Members = Callable[[NDArray[np.intp]], Mapping[str, NDArray[Any]]]


@dataclass(frozen=True)
class AlternativeSchema(Schema):
    """A subclass declares its `OPTIONS`, and reads them from `self.options`."""

    chosen: Values = field(default_factory=dict, kw_only=True, hash=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        values = completed(self.OPTIONS, self.chosen)
        # Only what differs from the default is kept, so that a new option changes no earlier schema's hash.
        chosen = {each.name: values[each.name] for each in self.OPTIONS if values[each.name] != each.default}
        object.__setattr__(self, "chosen", chosen)

    def __reduce__(self) -> tuple[Any, ...]:
        """What a subclass has worked out and kept may hold functions, which do not pickle."""
        return Schema.from_dict, (self.to_dict(),)

    @property
    def options(self) -> dict[str, Any]:
        return {each.name: self.chosen.get(each.name, each.default) for each in self.OPTIONS}

    @property
    def decoy_dtype(self) -> np.dtype[np.void]:
        return np.dtype([("tags", np.uint8), ("distances", np.int8, (0,))])

    @property
    def facts(self) -> dict[str, str]:
        chosen = {each.label: each.shown(self.chosen[each.name]) for each in self.OPTIONS if each.name in self.chosen}
        return {"Encoding": self.label, **chosen, **self.consequences, "What the site can learn": self.exposure}

    @property
    def consequences(self) -> dict[str, str]:
        """What follows from the options, and belongs in the signed terms."""
        return {}

    def weakenings(self, before: Self | None) -> list[str]:
        """Nobody has ranked these options by the protection that they give, so any change counts."""
        if before is None:
            return [f"It uses another encoding than the usual one: {self.label}.", self.exposure]
        now, earlier = self.options, before.options
        return [
            f"{each.label}: {each.shown(now[each.name])} instead of {each.shown(earlier[each.name])}."
            for each in self.OPTIONS
            if now[each.name] != earlier[each.name]
        ]

    def _settings(self) -> dict[str, Any]:
        return {"options": dict(self.chosen)}

    @classmethod
    def _read_settings(cls, data: Any) -> dict[str, Any]:
        return {"chosen": data["options"]}

    @classmethod
    def _design(cls, draft: Draft) -> Self:
        return cls(draft.fields, draft.population, stand_ins=draft.stand_ins, chosen=draft.options)


@dataclass
class LazyRows:
    """One file's encoding. `members` gives some records' rows, by member, when they are about to be read."""

    schema: Schema
    pseudonyms: NDArray[np.uint8]
    unlinkable: NDArray[np.intp]
    progress: Progress
    members: Members

    def __post_init__(self) -> None:
        self.decoys = np.empty(0, self.schema.decoy_dtype)  # the site can compare a file with itself

    def rows(self, only: NDArray[np.intp] | None = None) -> Iterator[NDArray[np.void]]:
        chosen = np.arange(len(self.pseudonyms)) if only is None else only
        order, dtype = chosen[np.argsort(sortable(self.pseudonyms[chosen]))], self.schema.row_dtype
        for first in range(0, len(order), step := _CHUNK_BYTES // dtype.itemsize):
            records = order[first : first + step]
            chunk = np.zeros(len(records), dtype)
            for name, values in self.members(records).items():
                chunk[name] = values
            chunk[np.isin(records, self.unlinkable)] = 0
            chunk["pseudonym"] = self.pseudonyms[records]
            yield chunk
            self.progress("Encoding", first + len(records), len(order))
