"""The audit of a target: predictive power, leakage and baseline models."""
