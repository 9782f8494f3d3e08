"""Invented patients of two Bangladeshi hospitals, in invented places."""

from .files import write_patients

__all__ = ["write_patients"]
