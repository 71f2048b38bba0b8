"""Pushkin against the rest, on lemmatised passages: accuracy, and time beside scikit-learn.

The peer is what a user would write: a pipeline for each cell of the grid, in `cross_validate` with
two jobs. It gets the same estimators and limits on the features.
"""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from sklearn import ensemble
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedGroupKFold, cross_validate
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

import stylodist
from benchmarks.timing import header, row, timed
from stylodist.learn import classifiers
from stylodist.learn.boosting import SETTINGS
from stylodist.learn.names import MODELS

JOB = {"target": "Pushkin", "work_column": "poem_id", "quiet": True}
FAMILIES = {
    "words": {"token_pattern": r"[^\W\d_]+"},
    "words:1-2": {"token_pattern": r"[^\W\d_]+", "ngram_range": (1, 2)},
    "chars:2:lines": {"analyzer": "char", "ngram_range": (2, 2)},
    "chars:2-3:lines": {"analyzer": "char", "ngram_range": (2, 3)},
    "chars:2-4:lines": {"analyzer": "char", "ngram_range": (2, 4)},
}
ESTIMATORS = {
    "logistic": classifiers.logistic(2),
    "svc": LinearSVC(C=0.3, dual=False, tol=1e-3),
    "svc-rbf": SVC(C=3),
    "extra-trees": ensemble.ExtraTreesClassifier(200, min_samples_leaf=3),
    "random-forest": ensemble.RandomForestClassifier(200, min_samples_leaf=3),
    "adaboost": ensemble.AdaBoostClassifier(),
    "gradient-boosting": ensemble.GradientBoostingClassifier(max_features="sqrt"),
    "catboost": CatBoostClassifier(**SETTINGS, rsm=0.3),
    "mlp": MLPClassifier(alpha=0.01, learning_rate_init=0.003, max_iter=8),
}
LINEAR = ["logistic", "svc"]
SETS = {
    "words+chars:2-4+verse": "best",
    "words+chars:2-4:lines+punctuation+verse": "best",
    "words:1-2:lines+chars:2-5:lines+punctuation+verse": "ensemble",
}


def passages(corpus):
    table = pd.read_json(corpus, lines=True)
    table = table[
        (table.author != "Venevitinov") & ((table.author != "Pushkin") | (table.year > 1817))
    ]
    return table[table.text.str.count(r"(?m)^.*[^\W\d_].*$") >= 4]


def accuracy(table):
    header("Features", "Model", "Mean AUC, seeds 0–4", "With shuffled authors")
    works = table.drop_duplicates("poem_id")
    authors = pd.Series(np.random.default_rng(0).permutation(works.author), works.poem_id)
    shuffled = table.assign(author=table.poem_id.map(authors))
    for features, model in SETS.items():
        job = JOB | {"features": features, "models": model, "brief": True}
        aucs = [stylodist.classify(table, seed=seed, **job).scores.auc[0] for seed in range(5)]
        control = stylodist.classify(shuffled, **job).scores.auc[0]
        row(f"`{features}`", model, f"{np.mean(aucs):.3f}", f"{control:.3f}")


def pipelines(table, models):
    y, aucs = (table.author == "Pushkin").to_numpy(int), []
    folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(y, y, table.poem_id))
    for options in FAMILIES.values():
        for name in models:
            words = TfidfVectorizer(
                min_df=2, sublinear_tf=True, max_features=MODELS[name].most, **options
            )
            pipeline = make_pipeline(words, ESTIMATORS[name])
            weights = {
                f"{pipeline.steps[1][0]}__sample_weight": compute_sample_weight("balanced", y)
            }
            scores = cross_validate(
                pipeline, table.text, y, cv=folds, scoring="roc_auc", n_jobs=2, params=weights
            )
            aucs.append(scores["test_score"].mean())
    return np.mean(aucs)


def beside(table, models, runs):
    peer, auc = timed(pipelines, table, models)
    for name, more in runs.items():
        job = JOB | {"features": list(FAMILIES), "models": models} | more
        seconds, result = timed(lambda job=job: stylodist.classify(table, **job))
        times = f"{peer:.1f}", f"{seconds:.1f}", f"{peer / seconds:.1f}×"
        row(", ".join(models), name, *times, f"{auc:.3f}; {result.scores.auc.mean():.3f}")


def main(corpus, part, models):
    table = passages(corpus)
    print(f"{len(table):,} passages")
    if part == "accuracy":
        return accuracy(table)
    header("Models", "Output", "scikit-learn (s)", "stylodist (s)", "Ratio", "Mean AUC of each")
    if part == "linear":
        with TemporaryDirectory() as folder:
            return beside(table, LINEAR, {"scores": {"brief": True}, "report": {"out": folder}})
    for name in models or [name for name in ESTIMATORS if name not in LINEAR]:
        beside(table, [name], {"scores": {"brief": True}})
    return None
