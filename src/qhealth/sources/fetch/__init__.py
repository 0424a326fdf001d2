"""Download the open sources, and keep a record of where each file came from."""
