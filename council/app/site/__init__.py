"""`council view`: one decision as a page, and the log as a site."""
