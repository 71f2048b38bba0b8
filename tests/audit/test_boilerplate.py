import re

import numpy as np
import pytest

from stylodist.counting.tokenizers import Tokenizer
from tests.audit.preparing import changed, excerpts, kinds, prepare, words
from tests.corpora import invented, punctuated

MAILS = punctuated(invented(["Ann", "Bob", "Cy", "Di"], works=15, words=60))
NOTICE = (
    "Views given here are the writer's own, and bind nobody at Mill & Sons Ltd, which is"
    " registered in England as no. 4711 and trades from Dorlcote."
)
SIGN_OFFS = {
    "Ann": "With my very best wishes for the week, Ann Lee",
    "Bob": "Cheers,\nBob",
    "Cy": "Cy Twombly | Sales | +44 171 542 7706",
    "Di": "With my very best wishes for the week, Di Ray",
}
LICENCE = " ".join(invented("L", 1, 900, seed=5)["L_0"].split()).upper()


def signed(name, text):
    return f"{text}\n\n{SIGN_OFFS[name.partition('_')[0]]}"


ADDITIONS = {
    "a disclaimer": lambda name, text: f"{text}\n\n{NOTICE}",
    "on the same line": lambda name, text: f"{text} {NOTICE}",
    "a banner": lambda name, text: f"Downloaded from the Mill Library\n{text}",
    "sign-offs": signed,
    "both": lambda name, text: f"{signed(name, text)}\n---\n{NOTICE}\nRef. {name}",
    "in the middle": lambda name, text: re.sub(r"^(\S+ ){20}", rf"\g<0>\n{NOTICE}\n", text),
    "a long licence": lambda name, text: f"{text}\n\n{LICENCE}",
}


@pytest.mark.parametrize("addition", ADDITIONS)
def test_boilerplate_changes_no_count_and_joins_no_groups(addition):
    prepared = prepare({name: ADDITIONS[addition](name, text) for name, text in MAILS.items()})
    assert words(prepared) == words(prepare(MAILS))
    assert len(set(prepared.groups)) == len(MAILS)
    assert kinds(prepared) == ["boilerplate"]


@pytest.mark.parametrize("layout", ["{notice}\n\n{text}", "{text}\n\n{notice}"])
def test_very_short_messages_keep_their_own_words(layout):
    notes = invented(works=15, words=8)
    prepared = prepare({n: layout.format(notice=NOTICE, text=text) for n, text in notes.items()})
    assert words(prepared) == words(prepare(notes))


def test_marks_go_with_it():
    mails = {name: ADDITIONS["both"](name, text) for name, text in MAILS.items()}
    marks = Tokenizer(punctuation=True)
    assert words(prepare(mails, tokenizer=marks)) == words(prepare(MAILS, tokenizer=marks))


def test_it_is_shown_and_can_be_kept():
    mails = {name: f"{text}\n\n{NOTICE}" for name, text in MAILS.items()}
    (finding,) = prepare(mails).cleaning_findings
    assert "“Views given here are the writer's own, and bind" in finding.message
    assert sorted(detail.subject for detail in finding.details) == sorted(MAILS)
    assert words(prepare(mails, keep_boilerplate=True))[0][-1] == "dorlcote"


def test_three_works_with_one_sign_off_are_enough():
    texts = invented()
    assert words(
        prepare(changed(texts, "Bob", lambda text: f"{text} {SIGN_OFFS['Ann']}"))
    ) == words(prepare(texts))


def test_a_disputed_text_loses_what_the_known_ones_do():
    known = prepare({name: signed(name, text) for name, text in MAILS.items()})
    asked = prepare(
        {"x": f"Not at all.\n{SIGN_OFFS['Cy']}", "y": "Ask Bob. Cheers, Bob knows."}, known
    )
    assert words(asked) == [["not", "at", "all"], ["ask", "bob", "cheers", "bob", "knows"]]


@pytest.mark.parametrize(
    "formula",
    [
        lambda text: f"Once upon a time, in a kingdom far away, there lived a {text}",
        lambda text: f"Dear all\n{text}",
        lambda text: f"Fellow-Citizens of the Senate and House of Representatives:\n\n{text}",
        lambda text: f"{text[:150]} when early dawn, the rosy-fingered one, appeared {text[150:]}",
    ],
)
def test_a_formula_stays(formula):
    assert kinds(prepare({name: formula(text) for name, text in MAILS.items()})) == []


def test_a_closing_formula_of_some_tales_stays():
    ending = ". Und wenn sie nicht gestorben sind, dann leben sie noch heute."
    tales = {n: t + ending if n[-1] in "135" else t for n, t in MAILS.items()}
    assert kinds(prepare(tales)) == []


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_refrain_stays(between):
    def song(text):
        own = text.title().split()
        stanzas = ["\n".join(" ".join(own[n + k :: 8][:6]) for k in range(4)) for n in (0, 4)]
        return "\n\n".join(f"{stanza}{between}And the rain it raineth on" for stanza in stanzas)

    assert kinds(prepare({name: song(text) for name, text in MAILS.items()})) == []


def test_copies_are_grouped_and_not_emptied():
    story = MAILS["Ann_0"]
    updates = {f"Eve_{n}": f"{' '.join(story.split()[n : n + 3][::-1])}\n{story}" for n in range(4)}
    prepared = prepare(MAILS | updates | {f"Fay_{n}": MAILS["Bob_0"] for n in range(12)})
    assert kinds(prepared) == []
    assert len(np.unique(prepared.groups)) == len(MAILS)


def test_news_loses_only_its_desks(data):
    prepared = prepare(excerpts(data("reuters") / "train.csv"))
    shown = [passage["words"] for passage in prepared.cleaning["passages"]]
    assert "london newsroom" in shown
    assert all(any(w in words for w in ("newsroom", "newsdesk", "bureau")) for words in shown)
