"""Holding decisions against today's code, with no model: due and check."""
