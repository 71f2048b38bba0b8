"""Pushkin against the rest, on lemmatised passages: accuracy, and time beside scikit-learn.

The peer is what a user would write: a pipeline for each cell of the grid, in `cross_validate` with
two jobs. It gets the same estimators and limits on the features.

The parts `solver`, `coins` and `messages` take a folder of novels instead. Each can also be run as
`python -m benchmarks.classify CORPUS PART`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedGroupKFold, cross_validate
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

import stylodist
from benchmarks.timing import command, header, row, timed
from stylodist.learn.model import Options
from stylodist.learn.models import boosting, linear, make_model
from stylodist.learn.models.classifier import Examples
from stylodist.learn.models.inputs import FamilyInputs, Inputs

JOB = {"target": "Pushkin", "work_column": "poem_id", "quiet": True}
FAMILIES = {
    "words": {"token_pattern": r"[^\W\d_]+"},
    "words:1-2": {"token_pattern": r"[^\W\d_]+", "ngram_range": (1, 2)},
    "chars:2:lines": {"analyzer": "char", "ngram_range": (2, 2)},
    "chars:2-3:lines": {"analyzer": "char", "ngram_range": (2, 3)},
    "chars:2-4:lines": {"analyzer": "char", "ngram_range": (2, 4)},
}
ESTIMATORS = {
    "logistic": LogisticRegression(C=linear.LOGISTIC_COST, solver="newton-cg", tol=2e-4),
    "svc": LinearSVC(C=linear.SVC_COST, dual=False, tol=1e-3),
    "svc-rbf": SVC(C=3),
    "extra-trees": ensemble.ExtraTreesClassifier(200, min_samples_leaf=3),
    "random-forest": ensemble.RandomForestClassifier(200, min_samples_leaf=3),
    "adaboost": ensemble.AdaBoostClassifier(),
    "gradient-boosting": ensemble.GradientBoostingClassifier(max_features="sqrt"),
    "catboost": None,  # Imported only if it is wanted.
    "mlp": MLPClassifier(alpha=0.01, learning_rate_init=0.003, max_iter=8),
}
LINEAR = ["logistic", "svc"]
SETS = {
    "words+chars:2-4+verse": "best",
    "words+chars:2-4:lines+punctuation+verse": "best",
    "words:1-2:lines+chars:2-5:lines+punctuation+verse": "ensemble",
}
WRITERS = 300
MESSAGES = 100  # By each.
MESSAGE_WORDS = (10, 50)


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


def estimator(name):
    if name != "catboost":
        return ESTIMATORS[name]
    from catboost import CatBoostClassifier

    return CatBoostClassifier(**boosting.PARAMETERS, **boosting.QUIET, rsm=0.3)


def pipelines(table, models):
    y = (table.author == "Pushkin").to_numpy(int)
    folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=0).split(y, y, table.poem_id))
    aucs = []
    for options in FAMILIES.values():
        for name in models:
            most = make_model(name, Options(())).most_features
            words = TfidfVectorizer(min_df=2, sublinear_tf=True, max_features=most, **options)
            pipeline = make_pipeline(words, estimator(name))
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


def novels(corpus):
    files = sorted(corpus.glob("*.txt"))
    return pd.DataFrame(
        {
            "id": [file.stem for file in files],
            "author": [file.stem.split("_")[0] for file in files],
            "text": [file.read_text("utf-8", "replace") for file in files],
        }
    )


def messages(corpus, writers=WRITERS, each=MESSAGES, words=MESSAGE_WORDS):
    """Short texts. Each writer is an equal part of a novel, sampled at even steps."""
    books = [text.split() for text in novels(corpus).text]
    parts = -(-writers // len(books))
    random = np.random.default_rng(0)
    rows = []
    for writer in range(writers):
        part, book = divmod(writer, len(books))
        size = len(books[book]) // parts
        for start in np.linspace(part * size, (part + 1) * size, each, endpoint=False, dtype=int):
            text = " ".join(books[book][start : start + random.integers(*words, endpoint=True)])
            rows.append((f"m{len(rows):05}", f"writer {writer:03}", text))
    return pd.DataFrame(rows, columns=["id", "author", "text"])


def time_messages(corpus):
    table = messages(corpus)
    with TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "messages.csv"), index=False)
        out = Path(folder, "out")
        seconds, gigabytes = command("classify", Path(folder, "messages.csv"), "--out", out)
        accuracy = pd.read_csv(out / "leaders.csv").balanced_accuracy[0]
    header("Messages", "Authors", "Seconds", "Peak memory (GB)", "Balanced accuracy")
    row(f"{len(table):,}", WRITERS, f"{seconds:.0f}", f"{gigabytes:.1f}", f"{accuracy:.3f}")


def solver(corpus):
    """One fit on one core, of 50 writers' passages of 300 words. A third of them are the test."""
    table = messages(corpus, writers=50, each=60, words=(300, 300))
    matrix = stylodist.StyleFeatures(features="words").fit_transform(table.text)
    labels = table.author.factorize()[0]
    is_test = np.arange(len(table)) % 3 == 0
    training = matrix[~is_test]
    examples = Examples(Inputs([FamilyInputs(training)]), labels[~is_test], labels[~is_test], 0)
    header("Fit", "Seconds", "Accuracy")
    peers = {
        "scikit-learn, logistic": LogisticRegression(C=linear.LOGISTIC_COST, tol=2e-4),
        "scikit-learn, svc": LinearSVC(C=linear.SVC_COST, dual=True, tol=1e-2),
        "ridge in closed form": RidgeClassifier(solver="cholesky", fit_intercept=False),
    }
    with threadpool_limits(1):
        for name, learn in {"logistic": linear.learn_logistic, "svc": linear.learn_svc}.items():
            seconds, scorer = timed(learn, examples, repeats=3)
            answers = scorer(Inputs([FamilyInputs(matrix[is_test])])).argmax(axis=1)
            row(name, f"{seconds:.2f}", f"{np.mean(answers == labels[is_test]):.3f}")
        for name, peer in peers.items():
            seconds, _ = timed(peer.fit, training, examples.labels, repeats=2)
            row(name, f"{seconds:.2f}", f"{peer.score(matrix[is_test], labels[is_test]):.3f}")


def coins(corpus, draws=10, hold_outs=(None, "work")):
    """A class that a coin gives each author, with authors held out and with only works."""
    table = novels(corpus)
    authors = table.author.unique()
    results = {hold_out: [] for hold_out in hold_outs}
    for seed in range(draws):
        tosses = np.random.default_rng(seed).choice(["heads", "tails"], len(authors))
        tossed = table.assign(coin=table.author.map(pd.Series(tosses, authors)))
        for hold_out, rows in results.items():
            job = {"column": "coin", "hold_out": hold_out, "features": "words", "quiet": True}
            best = stylodist.classify(tossed, brief=True, **job).leaders.iloc[0]
            about = stylodist.contrast(tossed, **job).about.iloc[0]
            rows.append((best.auc, best.signal, about.accuracy, about.signal))
    header("Held out", "`classify`: mean AUC", "Signals", "`contrast`: mean accuracy", "Signals")
    for hold_out, rows in results.items():
        auc, signals, right, markers = np.mean(rows, axis=0)
        counts = f"{signals * draws:.0f} of {draws}", f"{markers * draws:.0f} of {draws}"
        row(hold_out or "author", f"{auc:.2f}", counts[0], f"{right:.2f}", counts[1])


def main(corpus, part, models=None):
    of_novels = {"solver": solver, "coins": coins, "messages": time_messages}
    if part in of_novels:
        return of_novels[part](corpus)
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


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
