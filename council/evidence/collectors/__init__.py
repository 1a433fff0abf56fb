"""Each module finds one kind of evidence."""
