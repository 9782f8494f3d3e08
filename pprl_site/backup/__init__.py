"""Backing up a live site to a folder, and restoring it."""
