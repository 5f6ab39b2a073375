"""The saved report: plain typed data, with no pictures and no frames."""
