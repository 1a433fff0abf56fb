"""Seats a panel and runs it, for every use case that calls models."""
