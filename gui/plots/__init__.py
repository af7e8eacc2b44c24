"""The figures and tables, each a function that returns a Chart or a Listing."""
