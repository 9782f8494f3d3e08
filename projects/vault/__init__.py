"""Every durable file of a project: written once, encrypted at rest, on a shared folder or S3-compatible storage."""

from .paths import Path, folder, incoming, sweep
from .storage import has_room
from .streams import local_file, shared_copies

__all__ = ["Path", "folder", "has_room", "incoming", "local_file", "shared_copies", "sweep"]
