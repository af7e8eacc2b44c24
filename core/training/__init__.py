"""From a Dataset to a Model that says how far to trust each prediction."""
