"""Releases of a link table to an analyst. `freezing`, `joining` and `rehearsal` need no Django."""
