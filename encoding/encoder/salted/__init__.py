"""The salted CLK: records can be compared only if they are in different files and agree on something rare."""
