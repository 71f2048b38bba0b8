"""The browser interface: projects of plain files, and a page that asks `api` about them."""
