"""Searches whose results the rules put into words. Nothing here makes a finding."""
