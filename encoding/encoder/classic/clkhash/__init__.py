"""CLKs bit for bit as clkhash 0.18.3 makes them, from its linkage schemas of versions 1 to 3."""
