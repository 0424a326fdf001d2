"""Made-up ICU patients with a known risk of death, in MIMIC-IV's layout."""
