"""The leak study's part of the report."""
