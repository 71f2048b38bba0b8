import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylodist.counting.places import Located, word_spans
from stylodist.counting.tokenizers import Tokenizer
from tests.counting.test_streams import tokens


def test_a_passage_is_quoted_as_it_was_read():
    content = "“L’homme,” dit-il[?], 12 fois: mer\u00ad\nveilleux!"
    located = Located(content, *word_spans(content, Tokenizer()))
    words = [located.passage(number, number + 1) for number in range(len(located.starts))]
    assert words == ["L’", "homme", "dit", "il", "fois", "mer\u00ad\nveilleux"]
    assert located.passage(1, 4) == "homme,” dit-il"
    assert located.passage(9, 12) == ""


@pytest.mark.parametrize(
    "rules", [{}, {"punctuation": True}, {"name": "whitespace"}, {"name": "stylo"}]
)
@settings(max_examples=100)
@given(content=st.text("aBßё\u0301\u00ad\u0640𐐀 -,1<?>\n"))
def test_each_span_holds_its_token(rules, content):
    starts, stops = word_spans(content, Tokenizer(**rules))
    pieces = [
        tokens(content[start:stop], **rules) for start, stop in zip(starts, stops, strict=True)
    ]
    assert pieces == [[token] for token in tokens(content, **rules)]
    assert (starts[1:] >= stops[:-1]).all()
