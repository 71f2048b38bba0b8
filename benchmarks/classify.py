"""Pushkin against the rest, on lemmatised passages: accuracy, and time beside scikit-learn.

The peer is what a user would write: a pipeline for each cell of the grid, in `cross_validate` with
two jobs. It gets the same estimators and limits on the features.
"""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedGroupKFold, cross_validate
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

import stylodist
from benchmarks.timing import header, row, timed
from stylodist.models import classifiers
from stylodist.models.names import MODELS
from stylodist.models.problem import Problem

JOB = {"target": "Pushkin", "work_column": "poem_id", "quiet": True}
FAMILIES = {
    "words": {"token_pattern": r"[^\W\d_]+"},
    "words:1-2": {"token_pattern": r"[^\W\d_]+", "ngram_range": (1, 2)},
    "chars:2:lines": {"analyzer": "char", "ngram_range": (2, 2)},
    "chars:2-3:lines": {"analyzer": "char", "ngram_range": (2, 3)},
    "chars:2-4:lines": {"analyzer": "char", "ngram_range": (2, 4)},
}
GRIDS = {
    "linear": ["logistic", "svc"],
    "others": ["random-forest", "gradient-boosting", "mlp"],
}


def passages(corpus):
    table = pd.read_json(corpus, lines=True)
    table = table[
        (table.author != "Venevitinov") & ((table.author != "Pushkin") | (table.year > 1817))
    ]
    return table[table.text.str.count(r"(?m)^.*[^\W\d_].*$") >= 4]


def accuracy(table):
    header("Features", "Model", "Mean AUC, seeds 0–4", "With shuffled authors")
    features = ["words+chars:2-4+verse", "words+chars:2-4:lines+punctuation+verse"]
    job = JOB | {"features": features, "models": "best", "brief": True}
    scores = pd.concat(stylodist.classify(table, seed=seed, **job).scores for seed in range(5))
    works = table.drop_duplicates("poem_id")
    authors = dict(
        zip(works.poem_id, np.random.default_rng(0).permutation(works.author), strict=True)
    )
    shuffled = stylodist.classify(table.assign(author=table.poem_id.map(authors)), **job).scores
    for name, control in zip(features, shuffled.auc, strict=True):
        row(
            f"`{name}`",
            "best",
            f"{scores.auc[scores.features == name].mean():.3f}",
            f"{control:.3f}",
        )


def pipelines(table, models):
    y, aucs = (table.author == "Pushkin").to_numpy(int), []
    folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(y, y, table.poem_id))
    problem = Problem(None, y, None, 2, 0, ())
    for options in FAMILIES.values():
        for name in models:
            model = (
                MLPClassifier(alpha=0.01, learning_rate_init=0.003, max_iter=8)
                if name == "mlp"
                else classifiers.estimator(name, problem)
            )
            words = TfidfVectorizer(
                min_df=2, sublinear_tf=True, max_features=MODELS[name].most, **options
            )
            pipeline = make_pipeline(words, model)
            weights = {f"{pipeline.steps[1][0]}__sample_weight": problem.weights}
            scores = cross_validate(
                pipeline, table.text, y, cv=folds, scoring="roc_auc", n_jobs=2, params=weights
            )
            aucs.append(scores["test_score"].mean())
    return np.mean(aucs)


def main(corpus, part):
    table = passages(corpus)
    print(f"{len(table):,} passages")
    if part == "accuracy":
        return accuracy(table)
    job = JOB | {"features": list(FAMILIES), "models": GRIDS[part]}
    peer, auc = timed(pipelines, table, GRIDS[part])
    header("Run", "Seconds", "Ratio", "Mean AUC")
    row("scikit-learn", f"{peer:.1f}", "", f"{auc:.3f}")
    with TemporaryDirectory() as folder:
        runs = {
            "The scores": {"brief": True},
            "With the control, SHAP and the report": {"out": folder},
        }
        for name, more in runs.items():
            seconds, result = timed(lambda more=more: stylodist.classify(table, **job | more))
            row(name, f"{seconds:.1f}", f"{peer / seconds:.1f}×", f"{result.scores.auc.mean():.3f}")
    return None
