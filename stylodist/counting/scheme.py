"""How a job turns texts into counts, as one value."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from hashlib import sha256

from stylodist.counting.notation import Family
from stylodist.counting.parsing.finding import Parser
from stylodist.counting.tokenizers import Tokenizer
from stylodist.counting.vocabulary import Selection


@dataclass(frozen=True)
class Counting:
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    families: tuple[Family, ...] = (Family(),)
    selection: Selection = field(default_factory=Selection)
    parser: Parser | None = None
    tfidf: bool = False
    unit: float = 1.0  # The frequency of a whole row: 1, or 100 for R stylo's percent.
    lenient: bool = False  # Whether a text that cannot be read is a finding, not an error.
    keep_boilerplate: bool = False
    keep_spelling: bool = False

    @property
    def folds_spelling(self) -> bool:
        """Whether twin spellings are counted as one. Printed typography is there to show them."""
        return self.tokenizer.cleans and not self.tokenizer.printed and not self.keep_spelling

    @property
    def needs(self) -> set[str]:
        """The layers that the families are read from."""
        return {family.needs for family in self.families}

    def of_families(self, families: Iterable[Family]) -> "Counting":
        """The same rules, for other families. With none, texts are only cut into words."""
        return replace(self, families=tuple(families))

    def hashes(self) -> dict[str, str]:
        """The hashes of the stop list and the parser, which are inputs like the texts."""
        hashes = {}
        if self.selection.stop_words:
            hashes["(stop words)"] = sha256(repr(self.selection.stop_words).encode()).hexdigest()
        if self.parser:
            hashes["(parser)"] = self.parser.sha256
        return hashes
