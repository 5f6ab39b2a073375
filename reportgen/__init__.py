"""Turn any table into an exploratory-data-analysis report."""
