"""Models of weekly heat-illness counts."""
