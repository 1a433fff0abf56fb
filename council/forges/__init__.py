"""The code hosts on which council reviews pull requests."""
