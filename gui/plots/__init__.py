"""The figures, each a function that returns a Chart, and the one view that draws them."""
