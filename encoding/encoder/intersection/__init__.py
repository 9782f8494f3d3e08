"""Private set intersection: two custodians learn how many people they share, or which, with nobody to link for them.

Only `blinding` and `party` need the optional library, so the site, which just checks and relays, does without it.
"""
