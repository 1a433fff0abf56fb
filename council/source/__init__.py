"""Reads paths and code in any language, without parsing them."""
