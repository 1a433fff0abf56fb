"""Seats reached over a provider's HTTP API."""
