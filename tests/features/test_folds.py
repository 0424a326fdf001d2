import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from qhealth.errors import InputError
from qhealth.features.folds import fold_parts


def test_folds_test_each_patient_once_and_never_split_one():
    rng = np.random.default_rng(0)
    subjects = pd.Series(rng.integers(1000, size=2500), index=rng.permutation(2500))
    died = (subjects % 8 == 0).astype(int)
    folds = fold_parts(subjects, died, 5, 0.25, seed=1)
    assert (sum(parts == "test" for parts in folds) == 1).all()
    for parts in folds:
        assert (parts.groupby(subjects).nunique() == 1).all()
        each = pd.DataFrame({"part": parts, "died": died}).groupby(subjects).first()
        shares = each["part"].value_counts(normalize=True)
        assert_allclose(shares[["train", "validation", "test"]], [0.6, 0.2, 0.2], atol=0.005)
        assert_allclose(each.groupby("part")["died"].mean(), each["died"].mean(), atol=0.006)
    reversed_folds = fold_parts(subjects[::-1], died[::-1], 5, 0.25, seed=1)
    assert all(first.equals(second[::-1]) for first, second in zip(folds, reversed_folds, strict=True))


def test_too_many_folds_are_refused():
    subjects = pd.Series(range(400))
    with pytest.raises(InputError, match="5 folds are too many for the 40 patients"):
        fold_parts(subjects, (subjects < 40).astype(int), 5, 0.25, seed=0)


def test_without_validation_rows_the_folds_test_the_same_patients():
    subjects = pd.Series(range(400))
    plain, three_way = (fold_parts(subjects, (subjects < 100).astype(int), 5, share, seed=0) for share in (0, 0.25))
    assert all(
        first.equals(second.replace("validation", "train")) for first, second in zip(plain, three_way, strict=True)
    )
