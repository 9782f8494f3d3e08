"""The privacy audit: plays a server that holds a register and tries to name people, on data held in the clear."""

from .measuring import audit

__all__ = ["audit"]
