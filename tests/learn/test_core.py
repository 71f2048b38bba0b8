import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from stylodist.corpus.opening import open_corpus
from stylodist.counting.fragments import cut
from stylodist.counting.notation import Family
from stylodist.counting.scheme import Counting
from stylodist.engine.learning import cross_validate, dataset_of
from stylodist.engine.session import Session
from stylodist.learn.arrays import winners
from stylodist.learn.calibration import Calibrator
from stylodist.learn.model import Options
from stylodist.learn.models import make_model
from stylodist.learn.splits import by_group
from tests.corpora import invented


@pytest.mark.parametrize("method", ["model", "cosine-delta", "labbe"])
def test_models_and_measures_share_one_fold_loop(method):
    session = Session()
    prepared = session.prepare(open_corpus(invented(works=4, difference=0.6)), Counting())
    dataset = dataset_of(prepared, cut(prepared.sizes, 300, 0), [Family()])
    labels = dataset.labels
    splits = by_group(labels.target, labels.groups, 4, seed=0)
    model = make_model(method, Options((Family(),), mfw=100))
    (held_out,) = cross_validate(session, dataset, [model], splits)
    rows, scores = held_out.stacked()
    assert sorted(rows) == list(range(len(labels)))
    assert (winners(scores) == labels.target[rows]).mean() > 0.9


def test_with_two_outcomes_the_calibrator_is_logistic_regression():
    random = np.random.default_rng(0)
    same = random.random(4000) < 0.3
    scores = random.normal(same * 1.5, 1)
    terms = np.zeros((len(same), 2, 2))
    terms[:, 1] = np.c_[scores, np.ones(len(same))]
    fitted = Calibrator.fit(terms, same.astype(int), np.ones(len(same)), len(same))
    theirs = LogisticRegression(C=1e6).fit(scores[:, None], same)
    expected = [theirs.coef_.item(), theirs.intercept_.item()]
    assert fitted.coefficients == pytest.approx(expected, abs=0.01)
