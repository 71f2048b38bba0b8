"""The words of the report."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from stylodist.errors import counted
from stylodist.report.findings import notes_of
from stylodist.report.numbers import decimal, percent
from stylodist.report.page import Report, Section, Table
from stylodist.studies.classify import figures
from stylodist.studies.classify.headline import amount, headline, lead
from stylodist.studies.classify.settings import NETWORKS
from stylodist.studies.parse.report import sample_sections

TOP_CELLS = 10  # In the opening table.
CURVES = 6
LISTED = 40  # Authors or classes, in a table.
Tables = Mapping[str, pd.DataFrame]

_HEADINGS = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "training_accuracy": "Accuracy in training",
    "accuracy": "In test",
    "mae": "Mean absolute error",
    "r2": "R²",
    "feature_count": "Count",
}
_CLASS_COLUMNS = ("auc", "balanced_accuracy", "f1")
_MORE_CLASS_COLUMNS = ("precision", "recall", "training_accuracy", "accuracy", "feature_count")
_NUMBER_COLUMNS = ("mae", "r2")


def compose(tables: Tables) -> Report:
    about = next(tables["about"].itertuples())
    best = next(tables["leaders"].itertuples())
    scores = tables["scores"][tables["scores"].min_lines == best.min_lines]
    by = "mae" if about.regression else "auc"
    ranked = scores.sort_values(by, ascending=bool(about.regression), kind="stable")
    used = tables["texts"][tables["texts"].used]
    results = _estimates if about.regression else _answers
    return Report(
        title=_title(about),
        subject=_subject(tables, about, best, used),
        headline=headline(about, best),
        lead=lead(about, best, len(scores), tables.get("control")),
        table=_scores(ranked[:TOP_CELLS], _NUMBER_COLUMNS if about.regression else _CLASS_COLUMNS),
        legend="Means and standard deviations over the folds, with the best first. A whole work is"
        " always on one side, and the features are chosen on the training side.",
        findings=notes_of(tables["findings"]),
        sections=[
            *_outside(tables, about, best),
            *results(tables, about, best, ranked),
            *_learning(tables, about, best),
            *_explanations(tables, about),
            *_corpus(tables, used),
            *sample_sections(tables),
        ],
    )


def _title(about: Any) -> str:
    if about.column == "author":
        return "What tells the authors apart?"
    return f"Does the style show the {about.column}?"


def _subject(tables: Tables, about: Any, best: Any, used: pd.DataFrame) -> str:
    rows = f"fragments of {about.length:,} words" if about.length else "texts"
    authors = used.author[used.author != ""].nunique()
    by = f" by {counted(authors, 'author')}" if authors else ""
    kind = "fold" if about.split == "folds" else "80/10/10 split"
    folds = counted(_of_cell(tables["folds"], best).fold.max(), kind)
    dealt = f", dealt {best.repeats} times" if best.repeats > 1 else ""
    return f"{best.texts:,} {rows}{by}, in {folds}{dealt}."


def _scores(scores: pd.DataFrame, columns: Sequence[str]) -> Table:
    return Table(
        ("Features", "Model", *(_HEADINGS[name] for name in columns)),
        [
            (row["features"].replace("+", " + "), row["model"], *(_figure(row, c) for c in columns))
            for row in scores.to_dict("records")
        ],
    )


def _figure(row: Mapping[Any, Any], column: str) -> str:
    if column == "feature_count":
        return "–" if pd.isna(row[column]) else f"{row[column]:,}"
    if column == "mae":
        return f"{amount(row['mae'])}\u00a0±\u00a0{amount(row['mae_sd'])}"
    with_sd = column not in ("r2", "accuracy", "training_accuracy")
    return decimal(row[column], row[f"{column}_sd"] if with_sd else None)


def _of_cell(table: pd.DataFrame, cell: Any) -> pd.DataFrame:
    """A table's rows for one cell of the grid, which is a row of another table."""
    keys = ["features", "model", "min_lines"]
    return table[(table[keys] == [getattr(cell, key) for key in keys]).all(axis=1)]


def _outside(tables: Tables, about: Any, best: Any) -> Iterator[Section]:
    if "test" not in tables:
        return
    sentences = ["By the leading model, trained on the whole corpus."]
    if not best.signal:
        sentences.insert(
            0, "Do not rely on these answers: the model did no better than chance might."
        )
    if "test_scores" in tables:
        for row in _of_cell(tables["test_scores"], best).itertuples():
            sentences.append(
                f"It misses by {amount(row.mae)} on average."
                if about.regression
                else f"Balanced accuracy {decimal(row.balanced_accuracy)}; F1 {decimal(row.f1)}."
            )
    answers = pd.concat(_of_cell(tables["test"], row) for row in tables["leaders"].itertuples())
    if about.regression:
        by_text = answers.groupby(["text", "min_lines"])[["actual", "predicted"]].mean()
        header = ["Text", "Given", "Estimate", "Least lines"]
        rows = [
            [text, _number(actual), _number(estimate), str(lines)]
            for (text, lines), actual, estimate in by_text.itertuples()
        ]
    else:
        sentences.append("A classifier always names one of its classes.")
        truth = "author" if about.column == "author" else "actual"
        counts = answers.groupby(["min_lines", truth, "predicted"]).size().reset_index()
        header = [about.column.capitalize(), "Given to", "Texts", "Least lines"]
        rows = [
            [actual or "(unknown)", predicted, f"{count:,}", str(lines)]
            for lines, actual, predicted, count in counts.itertuples(index=False)
        ]
    columns = len(header) if len(tables["leaders"]) > 1 else -1
    table = Table(header[:columns], [row[:columns] for row in rows[:LISTED]])
    yield Section("The outside test", " ".join([*sentences, "test.csv has each text."]), table)


def _number(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:.5g}"


def _every_cell(tables: Tables, text: str, columns: Sequence[str]) -> Iterator[Section]:
    for lines, scores in tables["scores"].groupby("min_lines"):
        which = f", on texts of {lines} lines or more" if lines != 1 else ""
        yield Section(f"Every set of features and model{which}", text, _scores(scores, columns))


def _estimates(tables: Tables, about: Any, best: Any, ranked: pd.DataFrame) -> Iterator[Section]:
    predictions = tables["predictions"][tables["predictions"].min_lines == best.min_lines]
    yield Section(
        f"Estimated against true {about.column}",
        f"By {best.model} on {best.features}, each while it was held out. Points on the dotted line"
        " are exactly right. A model that is unsure draws its estimates towards the mean.",
        figure="predicted",
        draw=partial(figures.estimates, predictions, about.column),
    )
    if len(tables["scores"]) > min(len(ranked), TOP_CELLS):  # The opening table has the rest.
        text = "The count is of features."
        yield from _every_cell(tables, text, (*_NUMBER_COLUMNS, "feature_count"))


def _answers(tables: Tables, about: Any, best: Any, ranked: pd.DataFrame) -> Iterator[Section]:
    classes = "authors" if about.column == "author" else "classes"
    whose = f"of {about.target}" if about.target else f"means over the {classes}"
    text = (
        f"Precision, recall and F1 are {whose}. The count is of features. Accuracy far higher in"
        " training than in test means that the model has learnt its training texts by heart."
    )
    yield from _every_cell(tables, text, (*_CLASS_COLUMNS, *_MORE_CLASS_COLUMNS))
    top = ranked.drop_duplicates("features") if ranked.features.nunique() > 2 else ranked
    curves = pd.concat(_of_cell(tables["roc"], row) for row in top[:CURVES].itertuples())
    over = "the folds" if about.target else f"the folds and the {classes}"
    yield Section(
        "ROC curves",
        f"Means over {over}, for the leading rows.",
        figure="roc",
        draw=partial(figures.roc, curves),
    )
    networks = ranked[ranked.model.isin(NETWORKS)].drop_duplicates("model")
    for number, row in enumerate(pd.concat([ranked[:1], networks]).drop_duplicates().itertuples()):
        deal = " These are the first deal's folds." if best.repeats > 1 else ""
        yield Section(
            f"What is taken for what: {row.model} on {row.features}",
            f"A row for each true {about.column}, and a column for each answer.{deal}",
            figure=f"confusion-{row.model}" if number else "confusion",
            draw=partial(figures.confusion, _of_cell(tables["confusion"], row)),
        )


def _learning(tables: Tables, about: Any, best: Any) -> Iterator[Section]:
    if "learning" in tables:
        moving = (
            "An error that is still falling asks" if about.regression else "Rising test lines ask"
        )
        yield Section(
            "Learning curve",
            f"For {best.model} on {best.features}. {moving} for more texts.",
            figure="learning",
            draw=partial(figures.learning, tables["learning"], about.regression),
        )


def _explanations(tables: Tables, about: Any) -> Iterator[Section]:
    if "control" not in tables:
        return
    names = {
        "plain": "Plain marks, as the features see them",
        "printed": "Marks, brackets, spaces and lines as printed",
    }
    measure = "r2" if about.regression else "auc"
    yield Section(
        "Style or edition?",
        "A linear model, with every word masked. What the second row gains over the first is the"
        " edition, which the features do not see unless you ask for it.",
        Table(
            ("What is left", _HEADINGS[measure]),
            [
                (names[row["typography"]], _figure(row, measure))
                for row in tables["control"].to_dict("records")
            ],
        ),
    )
    shap = tables["shap"].groupby(["features", "model"], sort=False)
    for number, ((features, model), values) in enumerate(shap, 1):
        yield Section(
            f"The weightiest features of {features}",
            f"In {model}, fitted on all. A dot for each text; ␣ is a space and ¶ a line end.",
            figure=f"shap-{number}",
            draw=partial(figures.beeswarm, values, _towards(tables, about)),
        )
    maps = tables["maps"].groupby(["features", "model"], sort=False)
    for number, ((features, model), points) in enumerate(maps, 1):
        of = " of the network's inputs and outputs, in the first fold" if model else ""
        rings = "" if about.regression else " A cross marks a centre, and its circle the spread."
        yield Section(
            f"What {model} makes of {features}" if model else f"A map of {features}",
            f"Classical multidimensional scaling{of}.{rings}",
            figure=f"map-{number}",
            draw=partial(figures.maps, points, about.column),
        )
        if model:
            yield Section(
                f"The training of {model} on {features}",
                "In the first fold. The weights with the least validation loss are kept.",
                figure=f"epochs-{number}",
                draw=partial(figures.epochs, _of_cell(tables["epochs"], points.iloc[0])),
            )


def _towards(tables: Tables, about: Any) -> str:
    """What a positive SHAP value speaks for."""
    if about.regression:
        return f"a higher {about.column}"
    classes = tables["predictions"].actual.unique()
    return about.target or (max(classes) if len(classes) == 2 else f"the text's own {about.column}")


def _corpus(tables: Tables, used: pd.DataFrame) -> Iterator[Section]:
    counts = tables["composition"].pivot_table("texts", "author", "min_lines", "sum", fill_value=0)
    shares = counts / counts.sum()
    headings = [f"Texts of {n} lines or more" if n > 1 else "Texts" for n in counts]
    rows = [
        (author or "(unknown)", *(f"{row[n]:,} ({percent(shares[n][author])})" for n in counts))
        for author, row in counts.nlargest(LISTED, counts.columns[0]).iterrows()
    ]
    yield Section(
        "The corpus",
        "The texts that were classified. The histograms leave out the longest tenth.",
        Table(("Author", *headings), rows),
        figure="lengths",
        draw=partial(figures.lengths, used),
    )
    if "word_classes" in tables:
        yield Section(
            "Word classes by author",
            "The mean share of the words, with its standard deviation among the author's texts.",
            figure="word-classes",
            draw=partial(figures.word_classes, tables["word_classes"]),
        )
    if "transitions" in tables:
        yield Section(
            "Which class follows which",
            "A row for the first word of a pair, and a column for the second.",
            figure="transitions",
            draw=partial(figures.transitions, tables["transitions"]),
        )
