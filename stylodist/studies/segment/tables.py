"""From the answers, which count words, to the tables of `segment`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stylodist.counting.fragments import Fragments
from stylodist.engine.learning import dataset_of
from stylodist.engine.preparing import Prepared
from stylodist.studies.job import Part
from stylodist.studies.segment.answer import Answer

CURVE_POINTS = 600  # As many as a figure can show.
SHOWN_WORDS = 150_000  # Of a longer text, the page has only the ends of each stretch.
FEWEST_SHOWN = 100  # At either end.
PASSAGE_CHARACTERS = 30_000  # A spreadsheet's cell holds little more.
GAP = "\n\n[… {:,} words …]\n\n"
COMMON_WORDS = 200  # Rarer ones are mostly names and subjects.
SEAM_WORDS = 6  # On each side.
LEAST_RESIDUAL = 2.0  # In standard errors.
SEAM_REACH = 10_000  # The most words on either side that are compared.


def parts_of(asked: Prepared, answer: Answer) -> Iterator[Part]:
    """This text's rows of each table."""
    text = answer.text
    tables = {
        "segments": _segments(answer),
        "seams": _seams(asked, answer),
        "divisions": _divisions(answer),
        "summary": pd.DataFrame([answer.summary | {"words": text.size}]),
        "detection": pd.DataFrame(answer.found.items(), columns=["words", "found"]),
        "scores": _scores(answer),
        "passages": pd.DataFrame(_passages(answer), columns=["first_word", "passage"]),
    }
    for name, rows in tables.items():
        yield name, rows.assign(text=text.name)


def _segments(answer: Answer) -> pd.DataFrame:
    text = answer.text
    firsts = answer.stretches["first_word"]
    edges = [text.character(word) for word in (*firsts, text.size)]
    return answer.stretches.assign(
        start=edges[:-1], stop=edges[1:], opening=firsts.map(text.opening)
    )


def _seams(asked: Prepared, answer: Answer) -> pd.DataFrame:
    text = answer.text
    words = answer.seams["word"].to_numpy(np.int64)
    before, after = _changing_words(asked, text.number, np.concatenate([[0], words, [text.size]]))
    return answer.seams.assign(
        character=[text.character(word) for word in words],
        division=[division.title if (division := text.division_at(w)) else "" for w in words],
        opening=[text.opening(word) for word in words],
        commoner_before=before,
        commoner_after=after,
    )


def _changing_words(asked: Prepared, text: int, edges: np.ndarray) -> tuple[list[str], list[str]]:
    """For each seam, the first family's common features that are most frequent on either side."""
    seams = edges[1:-1]
    if not len(seams):
        return [], []
    starts = np.concatenate([np.maximum(edges[:-2], seams - SEAM_REACH), seams])
    stops = np.concatenate([seams, np.minimum(edges[2:], seams + SEAM_REACH)])
    family = asked.counting.families[0]
    sides = Fragments(np.full(len(starts), text), starts, stops, 0)
    dataset = dataset_of(asked, sides, [family], widest=COMMON_WORDS)
    [counts] = asked.session.gather(dataset.counts[family])
    before, after = np.split(counts.matrix.toarray(), 2)
    totals_before, totals_after = np.split(np.maximum(counts.totals, 1)[:, None], 2)
    share = totals_before / (totals_before + totals_after)
    both = before + after
    residuals = (before - share * both) / np.sqrt(np.maximum(both, 1) * share * (1 - share))
    names = dataset.tokens[family].to_pylist()

    def listed(row: np.ndarray) -> str:
        top = np.argsort(-row, kind="stable")[:SEAM_WORDS]
        return " · ".join(names[column] for column in top if row[column] >= LEAST_RESIDUAL)

    return [listed(row) for row in residuals], [listed(-row) for row in residuals]


def _divisions(answer: Answer) -> pd.DataFrame:
    """Each division, up to the next of its level or above, with the hand that has most of it."""
    text = answer.text
    hands, names = pd.factorize(answer.stretches["hand"])
    hand_of_word = np.repeat(hands, answer.stretches["words"])
    ends = {0: (text.size, len(text.located.content))}  # By level: where the next one starts.
    rows = []
    for division, first in zip(text.divisions[::-1], text.division_words[::-1], strict=True):
        stop_word, stop = min(end for level, end in ends.items() if level <= division.level)
        ends[division.level] = first, division.start
        if stop_word > first:
            shares = np.bincount(hand_of_word[first:stop_word]) / (stop_word - first)
            place = division.start, stop, first, stop_word - first
            main_hand = names[shares.argmax()], shares.max()
            rows.append((division.title, division.level, *place, *main_hand))
    columns = ["title", "level", "start", "stop", "first_word", "words", "hand", "share"]
    return pd.DataFrame(rows[::-1], columns=columns)


def _scores(answer: Answer) -> pd.DataFrame:
    curves = answer.scores
    points = np.arange(len(curves)) * min(CURVE_POINTS, len(curves)) // len(curves)
    words = curves.index.to_series().groupby(points).mean().round()
    means = curves.groupby(points).mean().set_axis(pd.Index(words, name="word"))
    return means.melt(var_name="author", value_name="score", ignore_index=False).reset_index()


def _passages(answer: Answer) -> Iterator[tuple[int, str]]:
    """The text of each stretch, in one or more rows."""
    text = answer.text
    content = text.located.content
    end_words = text.size
    if text.size > SHOWN_WORDS:
        end_words = max(SHOWN_WORDS // 10 // len(answer.stretches), FEWEST_SHOWN)
    for first, words in answer.stretches[["first_word", "words"]].to_numpy().tolist():
        start = text.character(first)
        stop = text.character(first + words)
        if words > 2 * end_words:
            head = content[start : text.character(first + end_words)]
            tail = content[text.character(first + words - end_words) : stop]
            passage = head + GAP.format(words - 2 * end_words) + tail
        else:
            passage = content[start:stop]
        for place in range(0, len(passage), PASSAGE_CHARACTERS):
            yield first, passage[place : place + PASSAGE_CHARACTERS]
