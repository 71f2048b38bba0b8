"""The sweep, from a corpus to its tables."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import psutil

from stylodist.audit import findings
from stylodist.audit.findings import Finding
from stylodist.corpus.folder import LAYOUT, Corpus, open_corpus
from stylodist.counting.fragments import cut, fragments_per_text
from stylodist.counting.tokenizers import Tokenizer
from stylodist.engine.neighbours import find_neighbours
from stylodist.engine.reading import count_corpus
from stylodist.engine.runner import open_runner
from stylodist.engine.store import Store
from stylodist.errors import StylodistError
from stylodist.measures.catalogue import MEASURES
from stylodist.studies.job import Outcome
from stylodist.studies.sweep.lengths import NEED, Layout, choose_lengths, length_findings
from stylodist.studies.sweep.pairs import rank_table
from stylodist.studies.sweep.settings import SweepSettings
from stylodist.studies.sweep.tables import Trial, neighbour_batches, score_tables


def open_inputs(settings: SweepSettings) -> Corpus:
    return open_corpus(settings.corpus)


def run(settings: SweepSettings, corpus: Corpus) -> Outcome:
    texts, ids = corpus.texts, [text.id for text in corpus.texts]
    names, authors = _authors(corpus)
    measures = [MEASURES[name] for name in settings.measures]
    tokenizer = Tokenizer(settings.tokenizer, settings.punctuation)
    with open_runner(settings.scheduler, settings.workers) as runner:
        counted = count_corpus(runner, texts, tokenizer, settings.quiet)
        layout = Layout(names, authors, counted.groups, counted.sizes)
        lengths = choose_lengths(layout, settings.lengths, settings.overlap)
        vocabulary = len(counted.space.tokens)
        mfw = sorted({min(m, vocabulary) for m in settings.mfw})
        count = sum(1 if measure.whole_vocabulary else len(mfw) for measure in measures)
        _check_memory(layout, lengths, settings.overlap, count)
        cuts = [cut(layout.sizes, length, settings.overlap) for length in lengths]
        nearest = find_neighbours(
            runner, Store.default(), counted, cuts, measures, mfw, settings.quiet
        )
        ranks = rank_table(runner, counted, layout, ids)

    found = [
        *findings.shared_text(texts, counted.links, counted.groups),
        *findings.empty_texts(texts, counted.sizes),
        *findings.skipped_files(corpus.skipped),
        *length_findings(layout, ids, settings.lengths or (), lengths),
    ]
    if settings.mfw[-1] > vocabulary:
        message = (
            f"The corpus has {vocabulary:,} distinct words, so larger MFW values were clipped."
        )
        found.insert(0, Finding("mfw-clipped", message))
    trials = [Trial(layout, f, mfw, {m: nearest[f.length, m.name] for m in measures}) for f in cuts]
    words = counted.space.tokens[: mfw[-1]]
    tables = score_tables(trials, settings.seed) | {
        "corpus": pd.DataFrame(
            {
                "authors": [len(names)],
                "texts": len(texts),
                "groups": counted.groups.max() + 1,
                "words": counted.sizes.sum(),
                "wordforms": vocabulary,
            }
        ),
        "texts": pd.DataFrame(
            {
                "text": ids,
                "author": [text.author for text in texts],
                "work": [text.work for text in texts],
                "group": counted.groups.astype(np.int64),
                "words": counted.sizes,
                "encoding": counted.encodings,
            }
        ),
        "wordlist": pd.DataFrame(
            {"word": words.to_pylist(), "count": counted.space.totals[: len(words)]}
        ),
        "ranks": ranks,
        "findings": pd.DataFrame(found, columns=Finding._fields, dtype="str"),
    }
    resolved = settings.model_copy(update={"lengths": settings.lengths or tuple(lengths)})
    return Outcome(resolved, tables, {"neighbours": partial(neighbour_batches, trials, ids)})


def _authors(corpus: Corpus) -> tuple[list[str], np.ndarray]:
    """The authors' names, and each text's place among them."""
    works = Counter(text.author for text in corpus.texts)
    if len(works) < 2:
        raise StylodistError(
            f"the corpus has one author, '{next(iter(works))}', and a sweep needs two. {LAYOUT}"
        )
    if max(works.values()) < 2:
        raise StylodistError(f"no author has two works. {NEED} {LAYOUT}")
    place = {name: number for number, name in enumerate(sorted(works))}
    return list(place), np.array([place[text.author] for text in corpus.texts])


def _check_memory(layout: Layout, lengths: Sequence[int], overlap: float, settings: int) -> None:
    fragments = sum(int(fragments_per_text(layout.sizes, n, overlap).sum()) for n in lengths)
    needed, memory = 12 * fragments * settings, psutil.virtual_memory().total
    if needed > 0.8 * memory:
        raise StylodistError(
            f"the neighbours of {fragments:,} fragments at {settings:,} settings need"
            f" {needed / 1e9:,.1f} GB, and this computer has {memory / 1e9:,.1f} GB."
            " Use longer fragments, less overlap, or fewer measures or MFW values."
        )
