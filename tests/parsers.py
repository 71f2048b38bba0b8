"""Real parsers for the tests and benchmarks. `python -m tests.parsers TREEBANKS OUT` trains one."""

import sys
from pathlib import Path

TOKENIZER = "epochs=3;dimension=24"
TAGGER = (
    "iterations=3;models=1;use_feats=0;provide_feats=0;use_xpostag=0;provide_xpostag=0;"
    "guesser_suffix_rules=6;guesser_enrich_dictionary=4;guesser_prefixes_max=0"
)
PARSER = (
    "iterations=3;hidden_layer=100;embedding_feats=0;transition_oracle=static;structured_interval=0"
)


def train_udpipe(treebanks, out, most=None):
    from ufal import udpipe

    reader, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.ProcessingError()
    sentences = []
    for path in treebanks:
        reader.setText(path.read_text("utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence(), error):
            if all(len(word.form.encode()) < 255 for word in sentence.words):
                sentences.append(sentence)
    train = udpipe.Sentences(sentences[:most])
    stages = (TOKENIZER.replace("epochs=3", "epochs=1") if most else TOKENIZER), TAGGER, PARSER
    model = udpipe.Trainer.train("morphodita_parsito", train, udpipe.Sentences(), *stages, error)
    assert not error.occurred(), error.message
    out.write_bytes(model)
    return out


if __name__ == "__main__":
    train_udpipe(sorted(Path(sys.argv[1]).glob("ru_*.conllu")), Path(sys.argv[2]))
