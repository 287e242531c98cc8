"""Commissioning and health: what a fabric does, as against what it is configured to do."""
