"""PPiRL's experiment, rebuilt on invented patients."""
