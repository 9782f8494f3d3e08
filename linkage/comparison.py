"""Two finished runs side by side. They may differ in custodians, fields and uploads."""

from dataclasses import dataclass
from enum import StrEnum

from projects.models import Membership

from .actions.runs import read_summary
from .display import progress
from .models import Run
from .report.fields import field_label


class Unit(StrEnum):
    COUNT = "count"
    SHARE = "share"
    SECONDS = "seconds"


@dataclass(frozen=True)
class Row:
    label: str
    unit: Unit
    first: float | None
    second: float | None

    @property
    def change(self) -> float | None:
        return None if self.first is None or self.second is None else self.second - self.first


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]


def compare(first: Run, second: Run, *, by: Membership) -> list[Section]:
    left, right = _figures(first, by), _figures(second, by)
    return [
        Section(title, [Row(*key, left[title].get(key), right[title].get(key)) for key in left[title] | right[title]])
        for title in left
    ]


def _figures(run: Run, reader: Membership) -> dict[str, dict[tuple[str, Unit], float | None]]:
    summary = read_summary(run, by=reader)
    names = [upload.custodian.name for upload in run.inputs()]

    def by_file(key: str) -> dict[tuple[str, Unit], float | None]:
        return {(name, Unit.COUNT): count for name, count in zip(names, summary[key], strict=True)}

    return {
        "Outcome": {
            ("Links", Unit.COUNT): summary["links"],
            ("People in all files", Unit.COUNT): summary["persons"],
            ("Estimated precision", Unit.SHARE): summary["estimated"]["precision"],
            ("Estimated recall", Unit.SHARE): summary["estimated"]["recall"],
            ("Pairs compared", Unit.COUNT): summary["candidates"],
            ("Possible matches", Unit.COUNT): summary["possible"],
        },
        "Person ids changed": {
            (label, Unit.COUNT): summary["update"][kind] if run.previous_id else None
            for kind, label in (("merged", "By merging"), ("split", "By splitting"), ("moved", "By moving"))
        },
        "Records uploaded": by_file("records"),
        "Records linked": by_file("linked_records"),
        "Links at each threshold": {
            (f"At least {row['probability']:.0%}", Unit.COUNT): row["links"] for row in summary["thresholds"]
        },
        "Agreement in linked pairs": {
            (field_label(field["name"]), Unit.SHARE): field["agreement"] for field in summary["fields"]
        },
        "Time": {(stage.label, Unit.SECONDS): stage.seconds for stage in progress(run)},
    }
