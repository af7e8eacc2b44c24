"""The learners and equations, one file each, and their registry."""
