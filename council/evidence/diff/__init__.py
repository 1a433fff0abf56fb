"""Turns changed files into evidence items that a seat can read and cite."""
