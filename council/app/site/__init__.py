"""`council view`: one decision as a page, and the log as a site."""

from council.app.site.page import decision_page, write_page

__all__ = ["decision_page", "write_page"]
