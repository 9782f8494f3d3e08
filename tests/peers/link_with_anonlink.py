"""For each case of CLKs in base64, with or without each record's block ids, anonlink's pairs and groups."""

import json
import sys

from anonlink.candidate_generation import find_candidate_pairs
from anonlink.similarities import dice_coefficient_python
from anonlink.solving import greedy_solve
from clkhash.serialization import deserialize_bitarray


def answer(files, threshold, blocks=None):
    files = [[deserialize_bitarray(text) for text in file] for file in files]
    ids = blocks and (lambda file, row, _: blocks[file].get(str(row), []))
    scores, (a, b), (rows, others) = pairs = find_candidate_pairs(
        files, dice_coefficient_python, threshold, blocking_f=ids
    )
    return {
        "pairs": list(zip(zip(a, rows, strict=True), zip(b, others, strict=True), scores, strict=True)),
        "groups": sorted(sorted(group) for group in greedy_solve(pairs)),
    }


json.dump([answer(**case) for case in json.load(sys.stdin)], sys.stdout)
