"""The engine on files: the steps that a worker and `rehearse` both run. Each can be repeated, with the same result.

    index an upload ─▶ block ─▶ compare ─▶ decide ─▶ write results
    (once for each)    by tags  by rows    one step  for each custodian

An increment goes straight to `decide`. Each step writes one file, from start to end, and changes no other.
"""

from .job import Job
from .outcome import Decision, Outcome, write_results
from .search import Stored, index

__all__ = ["Decision", "Job", "Outcome", "Stored", "index", "write_results"]
