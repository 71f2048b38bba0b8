"""Small operations on dense and sparse matrices, shared by the models."""

from typing import Any

import numpy as np
from scipy import sparse

from stylodist.block import with_entries

DENSE_SHARE = 0.03  # BLAS multiplies a column that this share of the rows hold faster than CSR.


def sum_rows(matrix: Any, labels: np.ndarray, count: int = 0) -> Any:
    """The sum of the rows that have each label, from 0 up; sparse if the matrix is."""
    shape = max(count, labels.max(initial=-1) + 1), len(labels)
    members = np.ones(len(labels), matrix.dtype), (labels, np.arange(len(labels)))
    return sparse.csr_array(members, shape) @ matrix


def dense(matrix: Any) -> np.ndarray:
    """A CSR array as a float32 array."""
    return np.asarray(with_entries(matrix, matrix.data.astype(np.float32)).toarray())


def inner_products(left: Any, right: Any) -> np.ndarray:
    """left · rightᵀ for CSR arrays: BLAS for the common features, a sparse product for the rest."""
    holding = np.bincount(right.indices, minlength=right.shape[1])
    is_common = holding > DENSE_SHARE * right.shape[0]
    common = np.flatnonzero(is_common)
    rare = np.flatnonzero(~is_common)
    dense_right = dense(right[:, common])
    dense_left = dense_right if left is right else dense(left[:, common])  # BLAS then does half.
    return np.asarray(dense_left @ dense_right.T + (left[:, rare] @ right[:, rare].T).toarray())


def winners(scores: np.ndarray) -> np.ndarray:
    """Each row's best class, of those that have a score."""
    return np.asarray(np.nan_to_num(scores, nan=-np.inf).argmax(axis=1))
