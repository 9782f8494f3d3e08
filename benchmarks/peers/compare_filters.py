"""Times a peer's comparison of all pairs, on every core: PYTHON compare_filters.py anonlink|faiss FILTERS THRESHOLD"""

import json
import multiprocessing
import os
import resource
import sys
import time

import numpy as np

CORES = len(os.sched_getaffinity(0))


def anonlink_ways(left, right, threshold):
    from anonlink.similarities import dice_coefficient_accelerated
    from bitarray import bitarray

    left, right = ([bitarray(buffer=row.tobytes()) for row in side] for side in (left, right))

    def compare():
        """anonlink uses one core, so each gets a process and a share of the rows."""
        shares = [([left[core::CORES], right], threshold) for core in range(CORES)]
        workers = [multiprocessing.Process(target=dice_coefficient_accelerated, args=share) for share in shares]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
            assert worker.exitcode == 0

    return [compare]


def faiss_ways(left, right, threshold):
    """faiss has no Dice score. It gets the Hamming radius that equals the threshold, or only the nearest filter."""
    import faiss

    faiss.omp_set_num_threads(CORES)
    index = faiss.IndexBinaryFlat(8 * right.shape[1])
    index.add(right)
    radius = int((1 - threshold) * 2 * np.unpackbits(right, axis=1).sum(axis=1).mean())
    return [lambda: index.range_search(left, radius), lambda: index.search(left, 1)]


def cpu_seconds():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds(way):
    start, start_cpu = time.perf_counter(), cpu_seconds()
    way()
    return time.perf_counter() - start, cpu_seconds() - start_cpu


if __name__ == "__main__":
    peer, path, threshold = sys.argv[1:]
    multiprocessing.set_start_method("fork")
    with np.load(path) as saved:
        ways = {"anonlink": anonlink_ways, "faiss": faiss_ways}[peer](saved["left"], saved["right"], float(threshold))
    print(json.dumps(min(map(seconds, ways))))
