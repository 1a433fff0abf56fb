"""Jinja templates: prompts, records and pages."""
