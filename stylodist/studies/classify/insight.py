"""What lies behind the scores: the masked control, SHAP values, maps and the learning curve."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from stylodist.block import Counts
from stylodist.counting.notation import Family, parse_families
from stylodist.learn.arrays import sum_rows
from stylodist.learn.splits import assign_folds
from stylodist.studies.classify import tables
from stylodist.studies.classify.rows import Subset
from stylodist.studies.classify.trials import Explanation, Trials
from stylodist.studies.job import Part

EIGHTHS = (1, 2, 4)  # Of the training works, for the learning curve.
CURVE_FOLDS = 3
TAGS = ("word-classes", "transitions")


def controls(features: Sequence[str]) -> dict[str, str]:
    """The masked text as the job's own features see it, and as it was printed."""
    families = [family for names in features for family in parse_families(names)]
    lines = any(family.variant in ("lines", "printed") for family in families)
    return {"plain": "masked:2-4" + ":marks" * (not lines), "printed": "masked:2-4:printed"}


def insights(
    trials: Trials,
    subset: Subset,
    best: tuple[str, str],
    labels: pd.DataFrame,
) -> Iterator[Part]:
    settings, target = trials.settings, bool(trials.settings.target)
    explainer = "catboost" if "catboost" in settings.models else "logistic"
    explained, masked = settings.explain or best[:1], controls(settings.features)
    smaller = [
        split._replace(training=split.training[part < eighths])
        for split in subset.splits[:CURVE_FOLDS]
        for part in [
            assign_folds(subset.y[split.training], subset.groups[split.training], 8, settings.seed)
        ]
        for eighths in EIGHTHS
    ]
    nodes = [
        *(trials.explanation(subset, features, explainer) for features in explained),
        *(trials.answers(subset, s, f, "logistic") for f in masked.values() for s in subset.splits),
        *(trials.answers(subset, split, *best) for split in smaller),
    ]
    results = iter(trials.session.gather(*nodes, stage="Explaining"))
    for features in explained:
        found: Explanation = next(results)
        about = {"features": features, "model": explainer}
        yield "shap", _shap(found, parse_families(features), trials.tokens, labels).assign(**about)
        yield (
            "maps",
            tables.mapped(labels, found.rows, found.points, "features").assign(
                features=features, model=""
            ),
        )
    for typography, features in masked.items():
        own = [each["logistic"] for each in islice(results, len(subset.splits))]
        auc = tables.by_fold(subset, own, target).auc
        row = {
            "typography": typography,
            "features": features,
            "auc": auc.mean(),
            "auc_sd": auc.std(),
        }
        yield "control", pd.DataFrame([row])
    for number, (split, by_model) in enumerate(zip(smaller, results, strict=True)):
        answers = by_model[best[1]]
        scores = tables.classification_scores(subset.y[split.test], answers.scores, target)
        row = {"share": EIGHTHS[number % len(EIGHTHS)] / 8, "texts": len(split.training), **scores}
        yield "learning", pd.DataFrame([row | {"training_accuracy": answers.training_accuracy}])
    for family in (Family(unit) for unit in TAGS if Family(unit) in trials.counts):
        counts = trials.session.gather(trials.counts[family])[0].take(subset.rows)
        shares = _tag_shares(counts, trials.tokens[family], labels.iloc[subset.rows])
        yield family.unit.replace("-", "_"), shares


def _tag_shares(counts: Counts, tokens: pa.Array, labels: pd.DataFrame) -> pd.DataFrame:
    """Each author's mean share of each word class or transition, and its sd among their texts."""
    authors, names = labels.author.factorize(sort=True)
    shares, sizes = counts.frequencies().toarray(), np.bincount(authors)[:, None]
    means = sum_rows(shares, authors) / sizes
    spreads = np.sqrt(sum_rows((shares - means[authors]) ** 2, authors) / np.maximum(sizes - 1, 1))
    cells = pd.MultiIndex.from_product([names, tokens.to_pylist()], names=["author", "tags"])
    return cells.to_frame(False).assign(share=means.ravel(), sd=spreads.ravel())


def _shap(
    found: Explanation,
    families: Sequence[Family],
    tokens: Mapping[Family, pa.Array],
    labels: pd.DataFrame,
) -> pd.DataFrame:
    owners = (families[part] for part in found.parts)
    names = [f"{f.unit}:{tokens[f][c].as_py()}" for f, c in zip(owners, found.columns, strict=True)]
    return pd.DataFrame(
        {
            "feature": np.repeat(names, len(found.rows)),
            "text": np.tile(labels.text.to_numpy()[found.rows], len(names)),
            "value": found.values.T.ravel(),
            "shap": found.shap.T.ravel(),
        }
    )
