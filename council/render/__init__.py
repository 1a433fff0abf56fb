"""Lays out text and pages. Votes, ranks and statuses are computed elsewhere."""
