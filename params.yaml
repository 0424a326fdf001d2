# Change a value here, or for one experiment: dvc exp run -S model.depth=4
# The first stage checks this whole file, and names any unknown key or bad value.

seed: 42 # of the simulations, splits, imputation, training and bootstrap

model:
  depth: 3 # layers of trainable rotations after each upload of data

icu:
  source: simulated # simulated, mimic or challenge2012
  path: null # the raw files' folder, relative to this checkout; without it, mimic reads the server at MIMIC_URL
  window_hours: 24 # from ICU admission; nothing later reaches a model
  simulated_patients: 38624 # about this many; the size of the paper's cohort

  split: # shares of the patients, stratified by death; the rest are for training
    validation: 0.2 # early stopping, input scale, calibration and threshold
    test: 0.2

  preprocess:
    max_missing: 1.0 # drop a feature that more than this share of training rows lack; the paper's 0.2 drops lactate
    mice_iterations: 5 # 0 fills in medians
    mice_donors: 5 # nearest training patients to draw from while the chains are fitted
    winsorize_sd: 5.0

  imbalance: class_weights # class_weights or none; every model is recalibrated afterwards

  training: # of hqml, quantum_only and dnn
    learning_rate: 0.0005
    weight_decay: 1e-5
    batch_size: 256
    max_epochs: 1000
    patience: 15 # epochs without a better validation AUROC

  encoder: # HQML's autoencoder
    hidden: [64, 32]
    latent: 16
    dropout: 0.2
    epochs: 50
    learning_rate: 0.001
    batch_size: 256

  circuit: # of hqml and quantum_only
    qubits: 4
    input_scales: [0.01, 0.02] # standard deviations to give the inputs; the best on validation rows is kept

  hqml:
    head: 16 # hidden units after the circuit

  quantum_only:
    components: 16 # principal components

  dnn:
    hidden: [128, 64, 32, 16]
    dropout: 0.3

  xgboost:
    trees: 500 # at most
    max_depth: 6
    learning_rate: 0.03
    subsample: 0.8
    column_subsample: 0.5
    min_child_weight: 20.0
    patience: 100 # trees without a better validation AUROC

  random_forest:
    trees: 500
    min_leaf: 10

  logistic:
    c: 0.1 # inverse strength of the L2 penalty

  bootstrap_samples: 1000

leak:
  source: published # published, which is reconstructed from the paper's counts, or table
  path: null # the table's file, relative to this checkout
  outcome: leak
  event: null # the outcome's value in patients who have it; an outcome of 1 and 0, or yes and no, needs none
  factors: [dm, smoking, nocoil, acsp, icg] # the candidates; all must be known before the outcome
  categories: [] # factors to read as categories, or as numbers, where their values leave doubt
  numbers: []
  overlap: 0.5 # how strongly the reconstruction ties NoCoil to ICG, as a correlation
  test_share: 0.2

  selection: # stepwise by AIC; each factor takes a qubit
    min_factors: 2
    max_factors: 4 # the paper's bound; at most 8, and null leaves it to the AIC

  qnn:
    gate_error: 0.05 # chance of an X, Y or Z error after each one-qubit gate
    shots: 1024 # null for exact expectations
    number_span: 0.25 # a number's range as it enters the ZZ map; a flag's is 1
    evaluations: 2000 # of the loss in each run, counting those spent on gradients
    calibration_weight: 1.0 # of the calibration error in the loss of qnn_calibration_aware

  runs: 10 # of each ansatz with each optimiser
  tuning_folds: 3 # within the training rows, for the classical models and quantum_svm

  decision: # the same for every model, and learnt on training rows
    calibration: none # none, platt or isotonic
    beta: 2.0 # the threshold maximises F-beta

  bootstrap_samples: 1000

  validation: # the verdict's cross-validation
    repeats: 8 # on the published counts, each is a new reconstruction
    folds: 5
    specificity: 0.8 # at which sensitivities are compared
