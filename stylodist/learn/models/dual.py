"""Linear classifiers by dual coordinate ascent, for all classes at once.

Both minimise ½ |weights|² + Σ cost · loss over the rows. The weights are a sum of the rows, each
times its duals, and a step finds the best duals of one row while the others stand still
(Hsieh et al. 2008 for the squared hinge; Shalev-Shwartz and Zhang 2013 for the logistic loss).
scikit-learn fits the same models, but its time grows much faster with the number of classes.

Rows are centred, which makes the steps nearly independent of each other. To keep them sparse,
their mean is taken out of the inner products instead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stylodist.jit import kernel
from stylodist.learn.models.classifier import Examples
from stylodist.learn.models.inputs import Inputs

# A fit ends when a pass moves the duals by less than this share of their size. The margins are then
# within about 2% of their own sd of the exact ones.
TOLERANCE = 0.05
MOST_PASSES = 200
# The square of the constant feature, as a share of the rows' variance. All rows have it, so even
# this little leaves the intercept all but unpenalised, and more would slow the steps.
INTERCEPT = 0.1
MOST_GRAM_ROWS = 4000  # Beyond this, the rows' inner products take longer than they save.
LANES = 32  # Classes are padded to a multiple of this, which the compiled loops take at once.
NEWTON_STEPS = 30  # At most, for one row's probabilities. Two or three are usual.
NEWTON_REACH = 2.0  # The most that a step may add to a log probability, lest it overshoot.
NEWTON_TOLERANCE = 0.05  # Of a log probability. The error after such a step is about its square.


@dataclass(frozen=True, eq=False)
class Hyperplanes:
    """A fitted linear model. Of two classes only the second has a column; the first mirrors it."""

    coefficients: np.ndarray  # Of the features or, if it keeps its training rows, of those.
    intercepts: np.ndarray
    training: Inputs | None

    @cached_property
    def weights(self) -> np.ndarray:
        """Features × classes."""
        if self.training is None:
            return _mirrored(self.coefficients)
        return _mirrored(self.training.matrix.T @ self.coefficients)

    def margins(self, inputs: Inputs) -> np.ndarray:
        """Rows × classes."""
        rows = inputs.matrix if self.training is None else inputs.products(self.training)
        return _mirrored(rows @ self.coefficients + self.intercepts)


class Rows(NamedTuple):
    """The training rows, as the kernel reads them."""

    starts: np.ndarray  # These three are a CSR array of the features, or of the inner products.
    columns: np.ndarray
    entries: np.ndarray
    labels: np.ndarray
    costs: np.ndarray
    squares: np.ndarray  # Each row's inner product with itself, once centred and with the constant.
    with_mean: np.ndarray  # Its inner product with the mean row.
    constant: float  # The mean row's with itself, and the constant feature's square.


def fit_hyperplanes(
    examples: Examples, cost: float, logistic: bool, tolerance: float = TOLERANCE
) -> Hyperplanes:
    """Multinomial logistic regression, or each class against the rest with the squared hinge.

    `cost` is scikit-learn's C.
    """
    inputs = examples.inputs
    count = len(inputs)
    classes = examples.class_count
    entries = sum(family.matrix.nnz for family in inputs.families)
    by_products = count <= MOST_GRAM_ROWS and count**2 <= entries
    if logistic and classes == 2:
        cost /= 2  # The two mirrored classes each carry half of the log odds.
    if by_products:
        products = inputs.products(inputs)
        matrix = sparse.csr_array(products)
        squares = products.diagonal()
        with_mean = products.mean(axis=1, dtype=np.float64)
    else:
        matrix = inputs.matrix
        squares = squared_lengths(inputs)
        mean_row = np.bincount(matrix.indices, matrix.data, matrix.shape[1]) / count
        with_mean = matrix @ mean_row
    variance = max(squares.mean() - with_mean.mean(), 1e-6)
    constant = with_mean.mean() + INTERCEPT * variance
    rows = Rows(
        matrix.indptr,
        matrix.indices,
        matrix.data,
        examples.labels,
        cost * examples.weights,
        np.maximum(squares - 2 * with_mean + constant, INTERCEPT * variance),
        with_mean,
        float(constant),
    )
    width = 1 if classes == 2 else classes + -classes % LANES
    coefficients = np.zeros((matrix.shape[1], width), np.float32)
    duals = np.zeros((count, classes), np.float32)
    sums = np.zeros((2, classes))
    random = np.random.default_rng(examples.seed)
    for _ in range(MOST_PASSES):
        order = random.permutation(count)
        if _pass(rows, order, logistic, by_products, duals, coefficients, sums) < tolerance:
            break
    dual_sums, mean_margins = sums[:, 1:] if classes == 2 else sums
    coefficients = coefficients[:, :classes]
    if by_products:
        coefficients -= dual_sums / count
    else:
        coefficients -= np.outer(mean_row.astype(np.float32), dual_sums.astype(np.float32))
    intercepts = (constant * dual_sums - mean_margins).astype(np.float32)
    training = inputs if by_products else None
    return Hyperplanes(np.ascontiguousarray(coefficients), intercepts, training)


def squared_lengths(inputs: Inputs) -> np.ndarray:
    """Each row's inner product with itself."""
    matrices = (family.matrix for family in inputs.families)
    return np.asarray(sum(_squared_lengths(matrix.indptr, matrix.data) for matrix in matrices))


def _mirrored(columns: np.ndarray) -> np.ndarray:
    return np.hstack([-columns, columns]) if columns.shape[1] == 1 else columns


@kernel
def _squared_lengths(starts: np.ndarray, entries: np.ndarray) -> np.ndarray:
    squares = np.zeros(len(starts) - 1)
    for row in range(len(squares)):
        for entry in entries[starts[row] : starts[row + 1]]:
            squares[row] += entry * entry
    return squares


@kernel
def _pass(
    rows: Rows,
    order: np.ndarray,
    logistic: bool,
    by_products: bool,
    duals: np.ndarray,
    coefficients: np.ndarray,
    sums: np.ndarray,
) -> float:
    """Step once for each row. Returns how far the duals moved, as a share of their size.

    `sums` holds Σ duals and Σ duals · with_mean over the rows, which centre the margins.
    """
    classes = duals.shape[1]
    width = coefficients.shape[1]
    along = np.zeros(width, np.float32)
    margins = np.zeros(classes)
    stepped = np.zeros(classes)
    moved = 0.0
    size = 1e-30
    for row in order:
        columns = rows.columns[rows.starts[row] : rows.starts[row + 1]]
        entries = rows.entries[rows.starts[row] : rows.starts[row + 1]]
        _multiply(columns, entries, coefficients, along)
        for label in range(classes):
            margin = along[label] if width > 1 else along[0] * (2 * label - 1)
            centring = (rows.constant - rows.with_mean[row]) * sums[0, label] - sums[1, label]
            margins[label] = margin + centring
        step = rows.labels[row], rows.costs[row], rows.squares[row]
        if logistic:
            _logistic_step(margins, duals[row], step[0], step[1], step[2], stepped)
        else:
            _hinge_step(margins, duals[row], step[0], step[1], step[2], stepped)
        for label in range(classes):
            change = stepped[label] - duals[row, label]
            duals[row, label] = stepped[label]
            sums[0, label] += change
            sums[1, label] += change * rows.with_mean[row]
            along[min(label, width - 1)] = change
            moved += change * change
            size += stepped[label] * stepped[label]
        if by_products:
            coefficients[row] += along
        else:
            _add_row(columns, entries, along, coefficients)
    return float(np.sqrt(moved / size))


@kernel
def _multiply(
    columns: np.ndarray, entries: np.ndarray, coefficients: np.ndarray, out: np.ndarray
) -> None:
    """out = a sparse row · coefficients."""
    if len(out) == 1:
        total = np.float32(0)
        for place in range(len(columns)):
            total += entries[place] * coefficients[np.uint64(columns[place]), 0]
        out[0] = total
        return
    out[:] = 0
    for place in range(len(columns)):
        column = np.uint64(columns[place])
        entry = entries[place]
        for label in range(len(out)):
            out[label] += entry * coefficients[column, label]


@kernel
def _add_row(
    columns: np.ndarray, entries: np.ndarray, changes: np.ndarray, coefficients: np.ndarray
) -> None:
    """coefficients += a sparse rowᵀ · changes."""
    if len(changes) == 1:
        change = changes[0]
        for place in range(len(columns)):
            coefficients[np.uint64(columns[place]), 0] += entries[place] * change
        return
    for place in range(len(columns)):
        column = np.uint64(columns[place])
        entry = entries[place]
        for label in range(len(changes)):
            coefficients[column, label] += entry * changes[label]


@kernel
def _hinge_step(
    margins: np.ndarray, duals: np.ndarray, truth: int, cost: float, square: float, out: np.ndarray
) -> None:
    """A row's best duals under the squared hinge, each signed as its class's goal is."""
    damping = 1 / (2 * cost)
    for label in range(len(duals)):
        sign = 1.0 if label == truth else -1.0
        slope = sign * (margins[label] + damping * duals[label]) - 1
        out[label] = sign * max(sign * duals[label] - slope / (square + damping), 0.0)


@kernel
def _logistic_step(
    margins: np.ndarray, duals: np.ndarray, truth: int, cost: float, square: float, out: np.ndarray
) -> None:
    """A row's best duals under the logistic loss, which are cost · (its indicators − p).

    p must be the softmax of the margins as they will be after the step. Newton's method finds it,
    on the logarithms.
    """
    stiffness = cost * square
    goals = margins - square * duals  # The margins after the step are these − stiffness · p.
    goals[truth] += stiffness
    logs = margins - margins.max()
    chances = np.exp(logs)
    chances /= chances.sum()
    for _ in range(NEWTON_STEPS):
        shift = 0.0  # Of all the logarithms, so that the probabilities still sum to 1.
        total = 0.0
        for label in range(len(duals)):
            yielding = 1 / (1 + stiffness * chances[label])
            out[label] = goals[label] - logs[label] - stiffness * chances[label]
            shift += chances[label] * yielding * out[label]
            total += chances[label] * yielding
        shift /= total
        largest = 0.0
        for label in range(len(duals)):
            step = min((out[label] - shift) / (1 + stiffness * chances[label]), NEWTON_REACH)
            logs[label] += step
            largest = max(largest, abs(step))
        highest = logs.max()
        for label in range(len(duals)):
            chances[label] = np.exp(np.float32(logs[label] - highest))
        chances /= chances.sum()
        if largest < NEWTON_TOLERANCE:
            break
    for label in range(len(duals)):
        out[label] = cost * ((label == truth) - chances[label])
