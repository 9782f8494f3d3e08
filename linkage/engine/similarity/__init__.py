"""Search and link filters that any two records can be compared by. Only `kernels` imports numba."""
