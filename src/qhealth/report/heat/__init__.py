"""The heat study's part of the report."""
