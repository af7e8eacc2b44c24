"""Fair comparison of models on mixes that they have not seen."""
