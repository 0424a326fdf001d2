"""The stages of the heat-illness study."""
