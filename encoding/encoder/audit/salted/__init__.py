"""The attack on the salted CLK, which works on the candidate pairs of different people."""
