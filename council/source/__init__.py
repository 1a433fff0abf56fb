"""Reads paths and code: what kind of file a path names, and what a file defines and uses."""
