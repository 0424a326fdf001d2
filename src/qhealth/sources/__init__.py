"""One module a publisher: bytes in, a validated tidy table out."""
