"""The ICU study's part of the report."""
