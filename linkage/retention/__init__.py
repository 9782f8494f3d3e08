"""Destroying a project's encodings and all that derives from them, and certifying it."""
