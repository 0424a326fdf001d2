# Which sources keep their data outside the repository. DVC cannot make `always_changed` depend on a param,
# so a fingerprint stage tracks its source's entry here: .nan never equals itself, and the stage then always runs.
icu:
  simulated: false
  mimic: .nan
  challenge2012: .nan
  table: .nan
leak:
  published: false
  table: .nan
heat:
  simulated: false
  files: .nan
  nyc: .nan
