"""The forests behind scikit-learn's estimator protocol."""
