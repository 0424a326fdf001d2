"""Made-up weather, people and heat illness, written in the publishers' own formats."""
