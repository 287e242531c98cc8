"""Drift and what it costs, for a scheduler. Nothing in this package can change a device."""
