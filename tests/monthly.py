"""A custodian's file a month later."""

import csv
from dataclasses import dataclass
from pathlib import Path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@dataclass
class Month:
    """The three dictionaries give, for each record id, that of the same person in the other file."""

    file: Path
    new: dict
    corrected: dict  # each was taken for somebody else
    withdrawn: dict


def next_month(own, other, truth, out, *, skip=0):
    """`own` with three new records, two corrected and one withdrawn. With a `skip` of 1, they are other people."""
    entity = {row["record_id"]: row["entity_id"] for row in read_csv(truth)}
    rows, others = ({row["record_id"]: row for row in read_csv(path)} for path in (own, other))
    partners, here = {entity[name]: name for name in others}, {entity.get(name) for name in rows}
    absent = [name for name in others if entity[name] not in here and all(others[name].values())][5 * skip :]
    alone = [name for name in rows if name in entity and entity[name] not in partners][2 * skip :]
    alike = (
        name for name in rows if entity.get(name) in partners and _same(rows[name], others[partners[entity[name]]])
    )
    month = Month(
        out,
        new={f"late-{skip}-{number}": name for number, name in enumerate(absent[:3])},
        corrected=dict(zip(alone[:2], absent[3:5], strict=True)),
        withdrawn={(gone := next(alike)): partners[entity[gone]]},
    )
    rows |= {name: others[partner] | {"record_id": name} for name, partner in (month.new | month.corrected).items()}
    write_csv(out, [row for name, row in rows.items() if name != gone])
    return month


def _same(first, second):
    return all(first[column] == second[column] != "" for column in ("given_name", "surname", "date_of_birth"))
