"""The viewer's pages. Jinja, markdown-it and nh3 load only when a page needs them."""
