"""Ties each decision to its code, and finds the decisions that bear on a change or a question."""
