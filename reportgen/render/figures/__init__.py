"""The figures of the model and cluster sections."""
