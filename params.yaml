# Change a value here, or for one experiment: dvc exp run -S model.depth=4
# The first stage checks this whole file, and names any unknown key or bad value.

seed: 42 # of the simulations, splits, imputation, training and bootstrap

model:
  depth: 3 # layers of trainable rotations after each upload of data

icu:
  source: simulated # simulated, mimic, challenge2012 or table
  path: null # the raw files' folder or the table, relative to this checkout; without it, mimic reads MIMIC_URL
  window_hours: 24 # from ICU admission; nothing later reaches a model
  simulated_patients: 38624 # about this many; the size of the paper's cohort

  table: # the roles of the columns when source is table; all others are inputs
    outcome: died
    event: null # the outcome's value in patients who have it; an outcome of 1 and 0, or yes and no, needs none
    patient_id: null # needed if a patient can have several rows
    severity_score: null # an existing score to compare with
    subgroups: [] # their common values are named in metrics/, which goes into git
    ignore: [] # above all, whatever is not known before the outcome
    categories: [] # columns to read as categories, or as numbers, where their values leave doubt
    numbers: []
    trusted: [] # columns that seem to give the outcome away, but really are known before it

  split: # shares of the patients, stratified by death; the rest are for training
    validation: 0.2 # early stopping, input scale, calibration and threshold
    test: 0.2
  training_fraction: 1.0 # of the training patients to use

  preprocess:
    max_missing: 1.0 # drop a feature that more than this share of training rows lack; the paper's 0.2 drops lactate
    mice_iterations: 5 # 0 fills in medians
    mice_donors: 5 # nearest training patients to draw from while the chains are fitted
    winsorize_sd: 5.0

  imbalance: class_weights # class_weights, none, smote, undersampling or focal_loss
  calibration: platt # platt, isotonic or none; fitted on validation rows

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
    epochs: 50 # 0 leaves it random
    learning_rate: 0.001
    batch_size: 256

  circuit: # of hqml and quantum_only
    qubits: 4
    # Standard deviations to give the inputs; the best on validation rows is kept. [] leaves the inputs as they are.
    input_scales: [0.01, 0.02]
    epoch_rows: 23254 # a smaller training set is repeated to about this many in each epoch; the paper's size
    feature_map: zz # zz, pauli, iqp, amplitude, angle or random
    entangle: true # false leaves out every gate between qubits
    train_angles: true
    device: # what the trained circuit is calibrated and scored on
      noise: 0.0 # depolarizing error of each CNOT; other gates get a tenth
      extrapolate: false # to zero noise, from 1, 3 and 5 times the noise
      shots: null # measurements for each patient; null is exact

  hqml:
    head: 16 # hidden units after the circuit; 0 reads the risk off its last qubit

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
    max_depth: null # null for no limit

  logistic:
    c: 0.1 # inverse strength of the L2 penalty

  # From here to `ensemble`, models also take the series summaries, as normal scores, and ignore `preprocess` and `imbalance`.
  hybrid:
    members: 8 # each starts from its own random weights; their log-odds are averaged
    hidden: 48
    qubits: 4
    uploads: 2 # of one value to each qubit, each followed by model.depth layers
    input_dropout: 0.2
    dropout: 0.2
    learning_rate: 0.0015 # falls along a cosine, to zero at max_epochs
    weight_decay: 0.03
    batch_size: 256
    max_epochs: 12
    patience: 12 # epochs without a better validation log loss

  tabm:
    members: 4
    hidden: 128
    blocks: 1
    embedding: 2 # learnt numbers that stand for each feature; 0 passes it on as it is
    input_dropout: 0.15
    dropout: 0.1
    learning_rate: 0.008
    weight_decay: 0.0004
    batch_size: 256
    max_epochs: 12
    patience: 12

  xgboost_rich:
    trees: 3000 # at most
    max_depth: 3
    learning_rate: 0.02
    subsample: 0.5
    column_subsample: 0.5 # for each tree
    split_subsample: 0.2 # of those columns, for each split
    min_child_weight: 1.0
    l2: 15.0
    bins: 16
    patience: 150 # trees without a better validation log loss

  logistic_rich:
    c: 0.007

  random_boosting: # LightGBM with thresholds drawn at random; only a member of the ensemble
    trees: 3000 # at most
    leaves: 24
    learning_rate: 0.03
    column_subsample: 0.25
    min_leaf: 15
    l2: 10.0
    bins: 31
    patience: 100

  ensemble: # of hybrid, tabm, xgboost_rich and random_boosting
    evenness: 50.0 # pulls their weights towards each other; 0 leaves them free

  refit: false # true fits models again on all rows, into models/icu_refit; metrics stay the held-out test's
  refitting:
    models: [ensemble, hybrid, tabm, xgboost_rich, logistic_rich]
    folds: 5 # give the number of trees or epochs, the stack's weights, the calibration and the threshold

  bootstrap_samples: 1000

  explain: # Kernel SHAP of hqml and xgboost
    patients: 200 # of the test set
    background: 16 # training rows drawn for each of them
    interactions: 10 # leading features whose pairs are measured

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

heat:
  source: simulated # simulated; files, for publishers' files and your own tables; or nyc, for New York's daily series
  paths: [] # files or folders, relative to this checkout
  outcome: hospitalizations # which of CDC's counts to read: hospitalizations, emergency or deaths
  training_states: 5 # those whose climate is nearest to Catalonia's

  years:
    test: 2 # the latest
    validate_every: 4 # of the earlier years; they stop training and set the prediction interval
    baseline_first: null # the period that defines each area's climate; by default all the training years
    baseline_last: null
    catalonia: 4 # the latest years to predict

  weather:
    season: {first_month: 5, last_month: 9, peak_day: 196, spread_days: 44} # 15 July
    heatwave: {percentile: 95, min_days: 3, decay_per_day: 0.21}
    acclimatisation_half_life_days: 11.1

  synthesis: # used only where counts by area are not given
    today: 1.31 # log rate for each local standard deviation of the day's maximum; fitted to New York
    yesterday: 0.32 # fitted
    recent: -0.67 # of the running mean of earlier days; fitted
    heatwave_height: 0.99 # fitted, as are decay_per_day and the half-life above
    dispersion: 5.9 # the negative binomial's size; fitted
    ratio_age_65_plus: 3.0 # log rate for a share of 1; assumed, since one city cannot show it
    share_agriculture: 2.0 # assumed
    share_construction: 2.0 # assumed

  reduction:
    leave_out: [] # [t_max_anomaly, t_week_anomaly, t_recent_anomaly] leaves the paper's features alone
    max_correlation: 0.95
    variance: 0.98 # that the principal components keep

  max_qubits: 6 # more inputs than this are uploaded in turns
  # From benchmarks/heat_tuning.py, which gives all four the same number of trials. `head: 0` is a linear read-out.
  qsm: {epochs: 40, batches: 64, learning_rate: 0.02, input_scale: 0.2, head: 32, weight_decay: 0.0001}
  qsm_poisson: {epochs: 40, batches: 64, learning_rate: 0.01, input_scale: 0.05, head: 32, weight_decay: 0.0}
  lightgbm: {trees: 10000, learning_rate: 0.1, leaves: 16, min_leaf: 5, column_subsample: 1.0, l2: 100.0}
  lightgbm_poisson: {trees: 10000, learning_rate: 0.03, leaves: 4, min_leaf: 5, column_subsample: 0.5, l2: 100.0}

  tolerance: 1.0 # events, for the share of predictions within it
  bootstrap_samples: 2000

experiments: # on the ICU cohort, and only on request: dvc repro experiments/dvc.yaml
  ablation_seeds: 3 # each variant is trained from this many, starting at `seed`
  depth: [1, 2, 3, 4, 5]
  feature_map: [zz, pauli, iqp, amplitude, angle]
  latent: [4, 8, 12, 16, 20, 24, 32]
  imbalance: [none, class_weights, undersampling, focal_loss, smote]
  qubits: [2, 3, 4, 5, 6, 7, 8]
  training_fraction: [0.1, 0.2, 0.4, 0.7, 1.0]
  components: [no_recalibration, no_input_scaling, no_head, no_pretraining, random_encoding, missingness_rule]
  noise: [0.0, 0.0001, 0.0005, 0.001, 0.002, 0.01]
  shots: [16, 64, 256, 1024, 4096]
  controls:
    seeds: 5
  gradients:
    qubits: [2, 3, 4, 5, 6, 7, 8]
    depths: [1, 2, 3, 4, 5, 10]
    draws: 500 # of random angles, for each circuit

  cross_validation:
    folds: 5

  compare: # each fold's validation rows choose between a model's settings under `icu` and these changes to them
    folds: 5
    hybrid: [{weight_decay: 0.02, input_dropout: 0.35}, {batch_size: 128}, {learning_rate: 0.003}]
    tabm: [{embedding: 4}, {members: 8, blocks: 2, learning_rate: 0.004}, {max_epochs: 20, weight_decay: 0.0008}]
    xgboost_rich:
      - {max_depth: 6, subsample: 0.7, column_subsample: 0.3, split_subsample: 0.15, min_child_weight: 3, l2: 50, bins: 32}
      - {max_depth: 8, subsample: 0.9, column_subsample: 0.3, split_subsample: 0.15, min_child_weight: 8, l2: 50}
      - {max_depth: 5, column_subsample: 0.2, split_subsample: 1, min_child_weight: 3, bins: 64}
    random_boosting: [{leaves: 8}, {leaves: 48, l2: 30}, {column_subsample: 0.1}]
    logistic_rich: [{c: 0.003}, {c: 0.015}, {c: 0.05}]

  tuning: # every combination, beside the settings above; the best on validation rows is kept
    # The baselines' grids are the paper's. Each quantum setting is fitted at every input scale: 24 fits to XGBoost's 27.
    hqml: {depth: [1, 3, 5], latent: [16, 32], learning_rate: [0.0005, 0.005]}
    quantum_only: {depth: [1, 3, 5], components: [16, 32], learning_rate: [0.0005, 0.005]}
    xgboost: {max_depth: [4, 6, 8], learning_rate: [0.01, 0.05, 0.1], trees: [300, 500, 700]}
    random_forest: {trees: [300, 500], max_depth: [null, 20, 30]}
    logistic: {c: [0.01, 0.1, 1.0, 10.0]}
    dnn: {learning_rate: [0.0001, 0.0005, 0.001]}

  cost:
    repeats: 3 # of each model's training
