"""Searches history for what bears on a change: reverts, origins and files changed together."""
