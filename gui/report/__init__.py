"""The PDF report, drawn from a Study with no window."""
