"""Text from templates. Nothing is computed here."""
