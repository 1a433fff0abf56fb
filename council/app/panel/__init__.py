"""Seats a panel and hears it, for every use case that calls models."""
