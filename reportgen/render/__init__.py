"""A saved report becomes HTML, PDF or terminal text."""
