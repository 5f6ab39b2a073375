"""Figures drawn with matplotlib, for the model and cluster sections."""
