"""Opening and writing what a command's arguments name."""

from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO

from .. import dialogue
from ..errors import EncoderError
from ..extract import Extract
from ..files import atomic_write, read_small
from ..keyfile import KeyFile, Keys
from ..pack import Pack
from ..progress import Progress
from ..schema import Schema
from .site import Site
from .terminal import answer, secret


def site_of(options: Namespace) -> Site:
    """Kept with the options, so that a person is asked for the token only once."""
    if "client" not in options:
        options.client = Site(options.site, secret("token", options.token_file))
    client: Site = options.client
    return client


def pack_of(options: Namespace) -> Pack:
    return Pack.from_bytes(read_small(options.pack)) if options.pack else site_of(options).pack()


def key_file_of(options: Namespace) -> KeyFile:
    return KeyFile.from_bytes(read_small(options.key))


def unlock(options: Namespace) -> Keys:
    return key_file_of(options).unlock(secret("passphrase", options.passphrase_file))


def load(options: Namespace, schema: Schema, progress: Progress, *, every_field: bool = False) -> Extract:
    return dialogue.with_answers(
        lambda mapping: schema.load(options.data, mapping, progress, every_field=every_field),
        dialogue.read_mapping(options.mapping),
        answer,
    )


def output(options: Namespace, path: Path, **how: bool) -> AbstractContextManager[BinaryIO]:
    """Replaces an earlier output, but never a key file or one of this command's inputs."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise EncoderError(f"Cannot write {path}. Give the name of a file in a folder that exists.")
    if path.exists():
        inputs = [given for name, given in vars(options).items() if name not in ("out", "reply", "key", "mapping")]
        if any(isinstance(other, Path) and other.exists() and path.samefile(other) for other in inputs):
            raise EncoderError(f"{path} is one of this command's inputs. Write to another file.")
        if f'"{KeyFile.KIND}"'.encode() in read_small(path)[:100].replace(b"\0", b""):
            raise EncoderError(f"{path} is a key file, which is never overwritten. Write to another file.")
    return atomic_write(path, **how)
