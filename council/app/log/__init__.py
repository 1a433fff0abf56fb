"""Reading the decision log, and adding to it without a panel."""
