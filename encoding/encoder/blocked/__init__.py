"""Classic filters in blocks, whose sizes are protected by suppression, by fake records or by noise."""
