"""The kernel: summarise a batch, merge two summaries."""
