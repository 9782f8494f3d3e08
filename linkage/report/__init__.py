"""A run's quality report: its figures as JSON, and as HTML. Only reading, views, api and urls use Django."""

from .audit import Stratum, audited
from .figures import Report, build
from .rendering import render
from .truth import Truth

__all__ = ["Report", "Stratum", "Truth", "audited", "build", "render"]
