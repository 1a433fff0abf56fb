"""Finds out what has happened to the code since a decision, with no model."""
