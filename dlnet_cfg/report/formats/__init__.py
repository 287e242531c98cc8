"""Findings where reviewers look. Each format is a module with `render(report)`, imported only when it is asked for."""
