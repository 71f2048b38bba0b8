import pickle

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from stylodist import StylodistError
from stylodist.api.transformer import StyleFeatures
from tests.corpora import invented, punctuated

TEXTS = punctuated(invented("AB", 4, 200, difference=0.8))
KNOWN = list(TEXTS.values())


def test_words_are_scikit_learns_tfidf():
    ours = StyleFeatures(features="words").fit(KNOWN[:6])
    theirs = TfidfVectorizer(min_df=2, sublinear_tf=True).fit(KNOWN[:6])
    order = [
        theirs.vocabulary_[name.removeprefix("words:")] for name in ours.get_feature_names_out()
    ]
    asked = [KNOWN[7], "", "unheard of", KNOWN[6]]
    assert len(order) == len(theirs.vocabulary_)
    expected = theirs.transform(asked).toarray()[:, order]
    np.testing.assert_allclose(ours.transform(asked).toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("method", ["logistic", "model"])
def test_it_works_in_a_pipeline_and_after_pickling(method):
    pipeline = make_pipeline(StyleFeatures(method), LogisticRegression())
    authors = [name[0] for name in TEXTS]
    assert cross_val_score(pipeline, KNOWN, authors, cv=2).mean() > 0.8
    scores = pipeline.fit(KNOWN, authors).decision_function(KNOWN)
    alone = pickle.loads(pickle.dumps(pipeline)).decision_function(KNOWN[3:4])
    assert alone[0] == pytest.approx(scores[3], abs=1e-5)


def test_mistakes():
    with pytest.raises(StylodistError, match="no scaled features"):
        StyleFeatures("burrows").fit(KNOWN)
    with pytest.raises(StylodistError, match="a list of texts"):
        StyleFeatures().fit(KNOWN[0])
