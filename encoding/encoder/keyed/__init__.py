"""Match keys and phonetic keys: a record is a few keyed hashes, which are only ever compared for equality."""
