"""A release with every part played on one machine, through the code of a real one. For test data only."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from encoding.encoder import mapping
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.progress import silent
from encoding.encoder.recipients import Recipient, RecipientKeys, RecipientPack, confirm_recipient
from encoding.encoder.rehearsal import agree
from encoding.encoder.release.content import prepare
from encoding.encoder.release.files import Budget, ListHeader, RecordList, Source
from encoding.encoder.schema import DEFAULT_ENCODING
from encoding.encoder.translation import fingerprint

from ..engine.linking import LIKELY
from ..rehearsal.inputs import parties_of
from ..rehearsal.unasked import design_for, read_unasked
from ..rehearsal.unit import Unit
from .freezing import freeze


def rehearse_release(
    columns: Mapping[str | Path, Sequence[str]],
    out: str | Path,
    passphrase: str,
    *,
    epsilon: float,
    delta: float,
    encoding: str = DEFAULT_ENCODING,
    options: Sequence[str] = (),
    doubtful: float = LIKELY,
) -> None:
    """Links the files that `columns` names, and writes what their analyst would have to the folder `out`.

    That is analyst.key, release.links, and for each file NAME.sealed. Each of the encoding's options is NAME=VALUE.
    """
    files, folder = [*map(Path, columns)], Path(out)
    names = parties_of(files, ())
    extracts = [read_unasked(path, mapping.Mapping(), silent) for path in files]
    custodians = agree(names, schema := design_for(extracts, encoding, options), seed=0)
    project = custodians[0].keys.project
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".rehearsal-", dir=folder) as scratch:
        unit = Unit(Path(scratch))
        for custodian, path, extract in zip(custodians, files, extracts, strict=True):
            with (upload := unit.new_path()).open("wb") as file:
                custodian.encode(extract.records, file, fingerprint=fingerprint(path, extract.records.ids))
            unit.accept(upload, custodian.received)
        outcome = unit.link(doubtful=doubtful)
        sources = [Source(name, name, each.keys.signing_key) for name, each in zip(names, custodians, strict=True)]
        table, lists = freeze(outcome, sources, project, 1)

    analyst = RecipientKeys.generate(RecipientPack("Rehearsal", Recipient(project, "analyst", "Analyst", "analyst")))
    (folder / "analyst.key").write_bytes(KeyFile.lock(analyst, passphrase).to_bytes())
    with (folder / "release.links").open("wb") as file:
        terms = 1, table.write(file), analyst.card, Budget(float(epsilon), float(delta)), schema.fields
    for at, (name, chosen) in enumerate(zip(names, columns.values(), strict=True)):
        keys = confirm_recipient(custodians[at].keys, analyst.card, analyst.card.safety_code)
        header = ListHeader(project, name, *terms, outcome.headers[at].extract_check, len(lists[at]))
        draft = prepare(keys, RecordList(header, lists[at]), files[at], chosen, extracts[at].mapping)
        with (folder / f"{name}.sealed").open("wb") as file:
            draft.seal(keys, file)
