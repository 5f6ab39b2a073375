"""Templates, styles and scripts of the HTML and PDF reports."""
