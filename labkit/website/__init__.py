"""`labkit site`: notebooks as static pages, with live views."""
