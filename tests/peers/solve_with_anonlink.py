"""For each case of filters in hexadecimal, anonlink's pairs, groups, and best k between the first two files."""

import json
import sys

from anonlink.candidate_generation import find_candidate_pairs
from anonlink.similarities import dice_coefficient_accelerated, dice_coefficient_python
from anonlink.solving import greedy_solve
from bitarray.util import hex2ba


def answer(files, threshold, k):
    files = [[hex2ba(text) for text in file] for file in files]
    # The native code can drop a score that equals the threshold, so the plain code is the standard.
    scores, (a, b), (rows, others) = pairs = find_candidate_pairs(files, dice_coefficient_python, threshold)
    best, (best_rows, best_others) = dice_coefficient_python(files[:2], threshold, k)
    native, (native_rows, native_others) = dice_coefficient_accelerated(files[:2], threshold)
    return {
        "pairs": list(zip(zip(a, rows, strict=True), zip(b, others, strict=True), scores, strict=True)),
        "groups": sorted(sorted(group) for group in greedy_solve(pairs)),
        "best": list(zip(best_rows, best_others, best, strict=True)),
        "native": list(zip(native_rows, native_others, native, strict=True)),
    }


json.dump([answer(**case) for case in json.load(sys.stdin)], sys.stdout)
