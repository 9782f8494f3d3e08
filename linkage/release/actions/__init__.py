"""Proposing, approving, handing out and ending releases."""

from .ending import confirm_deletion, revoke_release, sweep
from .handing_out import download_list, download_table, download_withdrawn
from .proposing import approve_release, named_analyst, propose_release, ready_to_propose

__all__ = [
    "approve_release",
    "confirm_deletion",
    "download_list",
    "download_table",
    "download_withdrawn",
    "named_analyst",
    "propose_release",
    "ready_to_propose",
    "revoke_release",
    "sweep",
]
