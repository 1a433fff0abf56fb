"""Seats that are coding-agent CLIs."""
