"""From a laboratory's file to a Dataset."""
