"""Finds and reads the decision records that people and other tools wrote."""
