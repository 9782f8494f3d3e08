"""The commands that make and send an upload, and fetch and translate its results."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from .. import dialogue, vectors
from ..custodian import Custodian
from ..documents import MAX_NUMBER
from ..errors import EncoderError
from ..results import read_results
from ..translation import RenumberedError, fingerprint, translate
from ..upload_file import open_upload
from .arguments import Command, add_data, add_key, add_out, add_pack, add_token
from .shared import load, output, pack_of, site_of, unlock
from .terminal import answer, progress_bar, say, say_facts


def register(command: Command) -> None:
    encoding = command("encode", encode, "turn a data file into an upload file")
    add_data(encoding)
    add_pack(encoding)
    add_key(encoding)
    add_out(encoding, "the upload file")
    encoding.add_argument("--number", type=_number, help="the upload's number (default: the next after the pack's)")

    sending = command("upload", upload, "send an upload file to the site, or go on with one that broke off")
    sending.add_argument("file", type=Path, help="the upload file")
    fetching = command("download", download, "fetch your results from the latest finished run")
    add_out(fetching, "the results file")
    for each in (sending, fetching):
        each.add_argument("--site", required=True, metavar="URL", help="the site's address")
        add_token(each)

    translating = command("results", results, "turn a results file into person ids for your own records")
    translating.add_argument("results", type=Path, help="the results file")
    add_data(translating)
    add_key(translating)
    add_out(translating, "the CSV file of person ids")
    translating.add_argument("--join", action="store_true", help="keep all of the data file's columns")
    translating.add_argument(
        "--ids-are-stable", action="store_true", help="ids that run 1, 2, 3... mean the same people in every export"
    )


def encode(options: Namespace) -> None:
    pack = pack_of(options)
    custodian = Custodian(unlock(options), pack)
    custodian.check_can_encode()
    vectors.self_check()
    with output(options, options.out) as file, progress_bar() as progress:
        extract = load(options, pack.schema, progress)
        mark = fingerprint(options.data, extract.records.ids)
        receipt = custodian.encode(extract.records, file, number=options.number, fingerprint=mark, progress=progress)
    say(*extract.notes)
    if flawed := sum(len(finding.rows) for finding in extract.findings):
        say(f"Bad or stand-in values: {flawed:,}. `profile` lists their lines.")
    say_facts(dialogue.receipt_facts(receipt))
    say(f"Wrote {options.out}. It holds no name, date, address or record id, and is the only file to send.")


def upload(options: Namespace) -> None:
    file, site = open_upload(options.file), site_of(options)  # so that a data file can never be sent by mistake
    with progress_bar() as progress:
        site.upload(options.file, file.checksum, progress)
    say(f"The site accepted upload number {file.header.number}, with checksum {file.checksum}.")


def download(options: Namespace) -> None:
    with output(options, options.out) as file:
        site_of(options).download_results(file)
        file.flush()
        header = read_results(Path(file.name)).header  # a broken download must not replace a good one
    say(f"Wrote {options.out}: results for the {header.records:,} records of your upload number {header.number}.")


def results(options: Namespace) -> None:
    keys = unlock(options)
    try:
        with output(options, options.out) as file, progress_bar() as progress:
            translation = dialogue.with_answers(
                lambda mapping: translate(
                    keys,
                    options.results,
                    options.data,
                    file,
                    mapping=mapping,
                    join=options.join,
                    ids_are_stable=options.ids_are_stable,
                    progress=progress,
                ),
                dialogue.read_mapping(options.mapping),
                answer,
            )
    except RenumberedError as error:
        raise EncoderError(f"{error} If you are sure of the ids, add --ids-are-stable.") from None
    say(*translation.summary(), f"Wrote {options.out}.")


def _number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= MAX_NUMBER):
        raise ArgumentTypeError("must be a whole number from 1 up")
    return int(text)
