"""One page per step of the job."""
