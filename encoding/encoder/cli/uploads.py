"""The commands that make and send an upload, or an update of one."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import dialogue, vectors
from ..custodian import Custodian
from ..documents import MAX_NUMBER
from ..draft import Draft
from ..errors import EncoderError
from ..increments import UnchangedError
from ..manifest import Manifest, read_manifest
from ..translation import fingerprint
from ..upload_file import open_upload
from .arguments import Command, add_data, add_key, add_out, add_pack, add_token
from .shared import load, output, pack_of, site_of, unlock
from .terminal import is_interactive, progress_bar, say, say_facts


def register(command: Command) -> None:
    encoding = command("encode", encode, "turn a data file into an upload file, or into an update of your last one")
    add_pack(encoding)
    add_out(encoding, "the upload file")
    encoding.add_argument("--number", type=_number, help="the upload's number (default: the next after the pack's)")

    sending = command("upload", upload, "send an upload file to the site, or go on with one that broke off")
    sending.add_argument("file", type=Path, help="the upload file")
    add_site(sending)

    updating = command("update", update, "encode what is new, corrected or withdrawn, and send it, in one step")
    add_site(updating)
    updating.set_defaults(pack=None, number=None)

    for each in (encoding, updating):
        add_data(each)
        add_key(each)
        extent = each.add_mutually_exclusive_group()
        extent.add_argument("--manifest", type=Path, metavar="FILE", help="for an update; with --site it is fetched")
        extent.add_argument("--whole", action="store_true", help="encode every record, to replace your upload")
        each.add_argument("--accept-changes", action="store_true", help="consent to an update that looks like a fault")


def add_site(command: ArgumentParser) -> None:
    command.add_argument("--site", required=True, metavar="URL", help="the site's address")
    add_token(command)


def encode(options: Namespace) -> None:
    if _encode(options, options.out):
        say(f"Wrote {options.out}. It holds no name, date, address or record id, and is the only file to send.")


def upload(options: Namespace) -> None:
    _send(options, options.file)


def update(options: Namespace) -> None:
    """The same data gives the same bytes, so an update that broke off goes on from there when it is run again."""
    with TemporaryDirectory(prefix="veilmatch-") as folder:
        if _encode(options, path := Path(folder, "upload")):
            _send(options, path)


def _encode(options: Namespace, path: Path) -> bool:
    """False if there is nothing to send, which is no failure."""
    pack = pack_of(options)
    custodian = Custodian(unlock(options), pack)
    custodian.check_can_encode()
    vectors.self_check()
    manifest = _manifest(options)
    try:
        with output(options, path) as file, progress_bar() as progress:
            extract = load(options, pack.schema, progress)
            say(*extract.notes)
            if flawed := sum(len(finding.rows) for finding in extract.findings):
                say(f"Bad or stand-in values: {flawed:,}. `profile` lists their lines.")
            mark = fingerprint(options.data, extract.records.ids)
            draft = custodian.prepare(
                extract.records, manifest=manifest, number=options.number, fingerprint=mark, progress=progress
            )
            _check_changes(options, draft)
            receipt = draft.write(file)
    except UnchangedError as unchanged:
        say(str(unchanged))
        return False
    say_facts(dialogue.receipt_facts(receipt))
    if pack.own.last_upload and not (manifest or options.whole or options.site):
        say("This is your whole file. To send only what has changed, give the site's manifest with --manifest.")
    return True


def _send(options: Namespace, path: Path) -> None:
    file, site = open_upload(path), site_of(options)  # so that a data file can never be sent by mistake
    with progress_bar() as progress:
        site.upload(path, file.checksum, progress)
    say(f"The site accepted upload number {file.header.number}, with checksum {file.checksum}.")


def _manifest(options: Namespace) -> Manifest | None:
    if options.manifest:
        return read_manifest(options.manifest)
    if options.whole or not options.site:
        return None
    with TemporaryDirectory(prefix="veilmatch-") as folder, (path := Path(folder, "manifest")).open("wb") as file:
        return read_manifest(path) if site_of(options).download_manifest(file) else None


def _check_changes(options: Namespace, draft: Draft) -> None:
    if not draft.changes:
        return
    say(f"Changes since your last upload: {draft.changes}.")
    if draft.warning and not options.accept_changes:
        if not is_interactive():
            raise EncoderError(f"{draft.warning} If the changes are right, add --accept-changes.")
        say(draft.warning)
        if input("Are these changes right? (yes or no): ").strip().lower() not in ("y", "yes"):
            raise EncoderError("Nothing was written or sent.")


def _number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= MAX_NUMBER):
        raise ArgumentTypeError("must be a whole number from 1 up")
    return int(text)
