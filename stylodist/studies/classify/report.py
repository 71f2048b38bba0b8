"""The words of the report."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from stylodist.report.numbers import decimal, percent
from stylodist.report.page import Report, Section, Table
from stylodist.studies.classify import figures
from stylodist.studies.parse.report import sample_sections

TOP, CURVES, AUTHORS = 10, 6, 40
Tables = Mapping[str, pd.DataFrame]
_MEASURES = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
}


def compose(tables: Tables) -> Report:
    (about,), best = tables["about"].itertuples(), next(tables["leaders"].itertuples())
    scores = tables["scores"][tables["scores"].min_lines == best.min_lines]
    ranked = scores.sort_values("auc", ascending=False, kind="stable")
    used = tables["texts"][tables["texts"].used]
    rows = f"fragments of {about.length:,} words" if about.length else "texts"
    folds = f"{tables['folds'].fold.max()} " + (
        "folds" if about.split == "folds" else "80/10/10 splits"
    )
    lead = [
        f"Balanced accuracy is {percent(best.balanced_accuracy)}, on works that the model had not"
        " seen. An AUC of 1 is perfect, and 0.5 is chance."
        + " Each fold takes the row that was best on the other folds, so the choice does not"
        f" flatter these figures. Over all folds, {best.model} on {best.features} leads."
        * (len(scores) > 1)
    ]
    if "control" in tables:
        plain, printed = tables["control"].auc
        lead.append(
            f"With every word masked, punctuation alone gives an AUC of {decimal(plain)}, and the"
            f" typography as printed gives {decimal(printed)}. Punctuation may be the editor's as"
            " well as the author's, so weigh the result against these."
        )
    who = f"{about.target} is told from the rest" if about.target else "The authors are told apart"
    return Report(
        title="What tells the authors apart?",
        subject=f"{best.texts:,} {rows} by {used.author.nunique():,} authors, in {folds}.",
        headline=f"{who} with an AUC of {decimal(best.auc, best.auc_sd)}.",
        lead=lead,
        table=_scores(ranked.head(TOP), list(_MEASURES)[:3]),
        legend="Means and standard deviations over the folds, with the best first. A whole work is"
        " always on one side, and the features are chosen on the training side.",
        findings=list(tables["findings"].message),
        sections=[
            *_outside(tables, best),
            *_results(tables, best, ranked, about.target),
            *_explanations(tables, about.target),
            *_corpus(tables, used),
            *sample_sections(tables),
        ],
    )


def _scores(scores: pd.DataFrame, measures: list[str], full: bool = False) -> Table:
    more = ("Accuracy in training", "In test", "Count") if full else ()
    return Table(
        ("Features", "Model", *(_MEASURES[name] for name in measures), *more),
        [
            (
                row["features"].replace("+", " + "),
                row["model"],
                *(decimal(row[name], row.get(f"{name}_sd")) for name in measures),
                *(_training(row) if full else ()),
            )
            for row in scores.to_dict("records")
        ],
    )


def _training(row: Mapping[Any, Any]) -> tuple[str, str, str]:
    return decimal(row["training_accuracy"]), decimal(row["accuracy"]), f"{row['feature_count']:,}"


def _own(table: pd.DataFrame, row: Any) -> pd.DataFrame:
    keys = ("features", "model", "min_lines")
    return table[(table[list(keys)] == [getattr(row, key) for key in keys]).all(axis=1)]


def _outside(tables: Tables, best: Any) -> Iterator[Section]:
    if "test" not in tables:
        return
    rows, scores = [], ""
    for leader in tables["leaders"].itertuples():
        counts = _own(tables["test"], leader).value_counts(["author", "predicted"]).sort_index()
        rows += [
            (a or "(unknown)", p, f"{n:,}", f"{leader.min_lines}") for (a, p), n in counts.items()
        ]
    for row in _own(tables["test_scores"], best).itertuples() if "test_scores" in tables else ():
        scores = f" Balanced accuracy {decimal(row.balanced_accuracy)}; F1 {decimal(row.f1)}."
    yield Section(
        "The outside test",
        f"By the leading model, trained on the whole corpus.{scores} A classifier always names one"
        " of its classes. test.csv has each text.",
        Table(("Author", "Given to", "Texts", "Least lines"), rows[:AUTHORS]),
    )


def _results(tables: Tables, best: Any, ranked: pd.DataFrame, target: str) -> Iterator[Section]:
    whose = f"of {target}" if target else "means over the authors"
    for lines, own in tables["scores"].groupby("min_lines"):
        yield Section(
            "Every set of features and model"
            + f", on texts of {lines} lines or more" * (lines > 1),
            f"Precision, recall and F1 are {whose}."
            " The count is of features. Accuracy far higher in training than in test means that"
            " the model has learnt its training texts by heart.",
            _scores(own, list(_MEASURES), full=True),
        )
    top = ranked.drop_duplicates("features") if ranked.features.nunique() > 2 else ranked
    curves = pd.concat(_own(tables["roc"], row) for row in top.head(CURVES).itertuples())
    text = "Means over the folds" + " and the authors" * (not target) + ", for the leading rows."
    yield Section("ROC curves", text, None, "roc", partial(figures.roc, curves))
    networks = ranked[ranked.model.isin(["dense", "cnn"])].drop_duplicates("model")
    for number, row in enumerate(pd.concat([ranked[:1], networks]).drop_duplicates().itertuples()):
        yield Section(
            f"Who is taken for whom: {row.model} on {row.features}",
            "A row for each true author, and a column for each answer.",
            figure="confusion" + f"-{row.model}" * bool(number),
            draw=partial(figures.confusion, _own(tables["confusion"], row)),
        )
    if "learning" in tables:
        whole = _own(tables["folds"], best).head(3)
        texts = 2 * tables["learning"].texts[tables["learning"].share == 0.5].mean()
        curve = pd.concat([tables["learning"], whole.assign(share=1.0, texts=texts)])
        text = f"For {best.model} on {best.features}. Rising test lines ask for more texts."
        yield Section("Learning curve", text, None, "learning", partial(figures.learning, curve))


def _explanations(tables: Tables, target: str) -> Iterator[Section]:
    if "control" not in tables:
        return
    names = {
        "plain": "Plain marks, as the features see them",
        "printed": "Marks, brackets, spaces and lines as printed",
    }
    yield Section(
        "Author or edition?",
        "Logistic regression with every word masked. What the second row gains over the first is"
        " the edition, which the features do not see unless you ask for it.",
        Table(
            ("What is left", "AUC"),
            [
                (names[r.typography], decimal(r.auc, r.auc_sd))
                for r in tables["control"].itertuples()
            ],
        ),
    )
    authors = tables["composition"].author.unique()
    towards = target or (max(authors) if len(authors) == 2 else "the text's own author")
    for number, ((features, model), own) in enumerate(
        tables["shap"].groupby(["features", "model"], sort=False), 1
    ):
        yield Section(
            f"The weightiest features of {features}",
            f"In {model}, fitted on all. A dot for each text; ␣ is a space and ¶ a line end.",
            figure=f"shap-{number}",
            draw=partial(figures.beeswarm, own, towards),
        )
    for number, ((features, model), own) in enumerate(
        tables["maps"].groupby(["features", "model"], sort=False), 1
    ):
        yield Section(
            f"What {model} makes of {features}" if model else f"A map of {features}",
            "Classical multidimensional scaling"
            + " of the network's inputs and outputs, in the first fold" * bool(model)
            + ". A cross marks an author's centre, and the circle their spread.",
            figure=f"map-{number}",
            draw=partial(figures.maps, own),
        )
        if model:
            yield Section(
                f"The training of {model} on {features}",
                "In the first fold. The weights with the least validation loss are kept.",
                figure=f"epochs-{number}",
                draw=partial(figures.epochs, _own(tables["epochs"], own.iloc[0])),
            )


def _corpus(tables: Tables, used: pd.DataFrame) -> Iterator[Section]:
    counts = tables["composition"].pivot_table("texts", "author", "min_lines", "sum", 0)
    shares, counts = counts / counts.sum(), counts.nlargest(AUTHORS, counts.columns[0])
    yield Section(
        "The corpus",
        "The texts that were classified. The histograms leave out the longest tenth.",
        Table(
            ("Author", *("Texts" + f" of {n} lines or more" * (n > 1) for n in counts)),
            [
                (a, *(f"{row[n]:,} ({percent(shares[n][a])})" for n in counts))
                for a, row in counts.iterrows()
            ],
        ),
        "lengths",
        partial(figures.lengths, used),
    )
    if "word_classes" in tables:
        yield Section(
            "Word classes by author",
            "The mean share of the words, with its standard deviation among the author's texts.",
            figure="word-classes",
            draw=partial(figures.word_classes, tables["word_classes"]),
        )
        yield Section(
            "Which class follows which",
            "A row for the first word of a pair, and a column for the second.",
            figure="transitions",
            draw=partial(figures.transitions, tables["transitions"]),
        )
