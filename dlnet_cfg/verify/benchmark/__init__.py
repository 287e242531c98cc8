"""Benchmark output against what the fabric should give, a baseline, and its peers."""
