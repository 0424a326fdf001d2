"""MIMIC-IV, from PhysioNet's files through DuckDB or from a PostgreSQL server."""
