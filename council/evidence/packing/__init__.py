"""Fits the evidence to the seats' window, and says what was left out."""
