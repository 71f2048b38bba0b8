"""Authors from the names of files and folders.

`Austen_Emma.txt` and `Austen/Emma.txt` are the rule. Another reading is taken where the names as
a whole make it evident, and where two readings are likely there is a doubt, for the user to settle.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Folders that only hold texts.
_HOLDER = re.compile(
    r"(?:(?:my|all|the|plain|raw|clean)[ _-]?)?"
    r"(?:corpus|corpora|korpus|texts?|texte|txt|tei|xml|html|pdfs?|docx?|docs|data|dataset|files"
    r"|documents|authors|works|books|level\d|корпус|тексты)(?:[ _-]?(?:files|master|main|copy))?",
    re.I,
)
# Folders that sort texts by their part in a study, or by their kind.
_SORT = re.compile(
    r"(?:primary|secondary|reference|train(?:ing)?|test(?:ing)?|dev|valid(?:ation)?|(?:un)?known"
    r"|(?:un)?disputed|questioned|joint|anon(?:ymous)?|candidates?|impost[eo]rs|samples?|set"
    r"|novels?|plays?|poe(?:ms?|try)|prose|verse|drama|letters?|essays?|stories|speeches|e?mails?"
    r"|(?:comed|traged|histor)(?:y|ies)|(?:non-?)?fiction|(?:fe)?male|early|late)"
    r"(?:[ _-]?(?:set|corpus|texts?|data))?[ _-]?\d*",
    re.I,
)
_KNOWN = re.compile("known|primary|reference|train|candidate|undisputed", re.I)
# Words that start a title or count items, and so are nobody's name.
_COMMON_WORD = re.compile(
    r"(?:the|an?|der|die|das|l[ae]s?|il|el|on|of|my|chapter|chap|ch|part|vol(?:ume)?|book|act|scene"
    r"|doc(?:ument)?|file|page|scan|img|story|tale|sonnet|ode|song|speech|article|post|blog|tweet"
    r"|message|msg|chat|sms|review|note|report|draft|fragment|excerpt|item|work|paper|sermon|inbox"
    r"|sent|untitled|глава|часть|том|письмо)s?[ _-]?\d*",
    re.I,
)
_NUMBERED = re.compile(r"\d$|(?:^|[ _.-])[IVXivx]{1,6}$")
_VOLUME = re.compile(
    r"(?:(?:vol|volume|part|book|chapter|ch|tome|band|том|часть)\W*_?)?[\dIVX]+", re.I
)
_DASH = re.compile(r"_[-–—]_| [-–—] ")
_DOTTED = re.compile(r"[^._\d][^._]{2,}\.\S")  # Not an initial, as in J.Austen_Emma.
_DATED = re.compile(r"[^.]{2,}\.[^.]*[^.\d]\.\d{4}(?:-\d+)?")  # Author.Title.1860
_NUMBER_ALONE = re.compile(r"[^.]*\.[\d\W]+")
_NEARLY_ALL = 0.8


class Label(NamedTuple):
    author: str  # Empty if the name gives none.
    work: str
    folder: str = ""  # The folders above it that are not its author.
    guessed: bool = False  # Whether the author is only the start of a file's name.


class Naming(NamedTuple):
    labels: list[Label]
    doubt: str = ""  # Both readings and the option for each, where the names allow two.


def author_and_work(text_id: str) -> tuple[str, str]:
    """By the rule alone. The author is empty if the name does not give one."""
    return _split(text_id, "/" if "/" in text_id else "_")


def read_names(ids: Sequence[str]) -> Naming:
    """The label of each path, which has no extension."""
    paths = list(ids)
    while True:
        sorting, doubt = _sorting_folders(paths)
        if not sorting:
            break
        paths = [path.partition("/")[2] if _folder(path) in sorting else path for path in paths]
    labels, name_doubt = _by_rule(paths)
    placed = [
        label._replace(
            work=label.work if label.author else text_id,
            folder=text_id.removesuffix(path).rstrip("/"),
        )
        for text_id, path, label in zip(ids, paths, labels, strict=True)
    ]
    return Naming(_with_works_apart(placed), doubt or name_doubt)


def is_nobody(name: str) -> bool:
    """Whether it is a word such as poem or chapter, or a number, rather than someone's name."""
    words = (_HOLDER, _SORT, _COMMON_WORD)
    is_word = len(name) > 1 and any(pattern.fullmatch(name) for pattern in words)
    return is_word or not any(map(str.isalpha, name))


def _split(name: str, separator: str) -> tuple[str, str]:
    author, found, work = name.partition(separator)
    return (author.strip(), work) if found and author.strip() else ("", name)


def _folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _is_proper(folder: str) -> bool:
    return folder[0].isupper() and not re.search(r"\d", folder)


def _most(flags: Iterable[object], share: float = 0.5) -> bool:
    flags = [bool(flag) for flag in flags]
    return sum(flags) > share * len(flags)


def _with_works_apart(labels: list[Label]) -> list[Label]:
    """train/Ann/1 and test/Ann/1 are two works."""
    folders = defaultdict(set)
    for label in labels:
        folders[label.author, label.work].add(label.folder)
    return [
        label._replace(work=f"{label.folder}/{label.work}")
        if len(folders[label.author, label.work]) > 1
        else label
        for label in labels
    ]


def _sorting_folders(paths: list[str]) -> tuple[set[str], str]:
    """The top folders that are not authors, and any doubt about it."""
    nested = [path for path in paths if "/" in path]
    folders = set(map(_folder, nested))
    if holders := {folder for folder in folders if _HOLDER.fullmatch(folder)}:
        return holders, ""
    if not folders:
        return set(), ""
    sorts = {folder for folder in folders if _SORT.fullmatch(folder)}
    # With no authors within them, folders such as comedy and tragedy are the classes.
    if 2 * len(sorts) >= len(folders) and (len(folders) == 1 or _hold_authors(sorts, nested)):
        return sorts, ""
    inner = _inner_labels(nested)
    names = {label.author for label in inner if _is_somebody(label)}
    if len(names) < 2 or not _most((label.author in names for label in inner), _NEARLY_ALL):
        return set(), ""
    if len(folders) == 1:  # It holds all the rest, unless other authors stand beside it.
        loose = {author_and_work(path)[0] for path in paths if "/" not in path} - {""}
        beside = loose and not loose & names
        (folder,) = folders
        if not beside and _is_proper(folder) and len(names) == len(inner) and inner[0].guessed:
            # Dickens/Bleak_House and Dickens/Hard_Times; or Victorians/Eliot_Romola and so on.
            doubt = _doubt(nested[0], folder, "{author}/{work}", inner[0].author, "{author}_{work}")
            return set(), doubt
        return set() if beside else folders, ""
    return _folders_or_names(nested, inner)


def _by_rule(paths: list[str]) -> Naming:
    """By each path's first folder, or else by its name."""
    loose = [path for path in paths if "/" not in path]
    splits, doubt = _split_names(loose)
    by_name = dict(zip(loose, splits, strict=True))
    labels = [
        Label(*(by_name.get(path) or author_and_work(path)), guessed=path in by_name)
        for path in paths
    ]
    return Naming(labels, doubt)


def _inner_labels(paths: list[str]) -> list[Label]:
    """The labels that the paths would have without their top folders."""
    passed = set(map(_folder, paths))
    while passed := passed - {""}:
        paths = [path.partition("/")[2] if _folder(path) in passed else path for path in paths]
        folders = set(map(_folder, paths))
        passed = {each for each in folders if _HOLDER.fullmatch(each) or _SORT.fullmatch(each)}
        if len(folders) == 1:
            passed = folders
    return _by_rule(paths).labels


def _hold_authors(folders: set[str], paths: list[str]) -> bool:
    """Whether most of their files name an author, or most of those in the folder of known texts."""
    within = [path for path in paths if _folder(path) in folders]
    named = defaultdict(list)
    for path, label in zip(within, _inner_labels(within), strict=True):
        named[_folder(path)].append(label.author if _is_somebody(label) else "")
    if _most(author for authors in named.values() for author in authors):
        return True
    return any(
        _KNOWN.match(folder) and all(authors) and len(set(authors)) > 1
        for folder, authors in named.items()
    )


def _is_somebody(label: Label) -> bool:
    """A folder may also be named by an author's number, as long as that is no year."""
    numbered = not label.guessed and label.author.isdigit() and len(label.author) != len("1900")
    return numbered or not is_nobody(label.author)


def _folders_or_names(paths: list[str], inner: list[Label]) -> tuple[set[str], str]:
    """As `_sorting_folders`, where the folders and the names within both could be authors."""
    folders = list(map(_folder, paths))
    names = [label.author for label in inner]
    homes = defaultdict(set)
    for name, folder in zip(names, folders, strict=True):
        homes[name].add(folder)
    sizes = Counter(names)
    crossing = _most(len(homes[name]) > 1 for name in names)
    numbered = _most(_NUMBERED.search(label.work) for label in inner)
    proper_folders = _most(map(_is_proper, folders))
    proper_names = _most(name[:1].isupper() for name in names)
    if crossing:
        if proper_folders and not proper_names:
            return set(), ""
        same_files = len({path.partition("/")[2] for path in paths}) < len(paths) * _NEARLY_ALL
        if same_files and not (proper_names and not proper_folders):
            return set(), ""  # Each author wrote on the same subjects.
        if proper_names and not proper_folders and not same_files and not numbered:
            return set(folders), ""
    else:
        several = len(sizes) >= 2 * len(set(folders))
        repeated = _most((sizes[name] > 1 for name in names), _NEARLY_ALL)
        likely = repeated if _most(label.guessed for label in inner) else proper_names
        if proper_folders or numbered or not (several and likely):
            return set(), ""
    place = next(number for number, name in enumerate(names) if name)
    by_name = "{author}_{work}" if inner[place].guessed else "{}/{author}/{work}"
    return set(), _doubt(paths[place], folders[place], "{author}/{work}", names[place], by_name)


def _split_names(names: list[str]) -> tuple[list[tuple[str, str]], str]:
    """Each file's author and work, by the separator that the names have in common."""
    plain = [_split(name, "_") for name in names]
    dashes = [_dash_of(name) for name in names]
    if _most(dashes) or any("_" in dash for dash in dashes):
        spaced = _most(dashes)
        splits = [
            _split(name, dash) if dash and (spaced or "_" in dash) else by_rule
            for name, dash, by_rule in zip(names, dashes, plain, strict=True)
        ]
        # Austen_Emma_-_a_novel, among other names that start with Austen and have no dash.
        known = {author for (author, _), dash in zip(plain, dashes, strict=True) if not dash}
        splits = [
            by_rule if not spaced and by_rule[0] in known else split
            for split, by_rule in zip(splits, plain, strict=True)
        ]
        return splits, _reversed_doubt(names, splits, dashes)
    if _are_dotted(names):
        return [
            _split(name, ".") if _DOTTED.match(name) or _DATED.fullmatch(name) else by_rule
            for name, by_rule in zip(names, plain, strict=True)
        ], ""
    return plain, _second_part_doubt(names)


def _are_dotted(names: list[str]) -> bool:
    """Whether a dot ends the author. In Jane.Austen_Emma it does not, nor in paper.1."""
    dotted = [name for name in names if _DOTTED.match(name) and not _NUMBER_ALONE.fullmatch(name)]
    no_rule = any("_" not in name or "." in name.partition("_")[2] for name in dotted)
    return _most(map(_DATED.fullmatch, names)) or (no_rule and 2 * len(dotted) > len(names))


def _dash_of(name: str) -> str:
    """The dash between the author and the title, if the name has one."""
    dash = _DASH.search(name)
    if not dash or _VOLUME.fullmatch(name[dash.end() :]):
        return ""
    return "" if " " in dash[0] and "_" in name[: dash.start()] else dash[0]


def _reversed_doubt(names: list[str], splits: list[tuple[str, str]], dashes: list[str]) -> str:
    """Calibre saves a book as `Emma - Jane Austen`."""
    authors = {author for author, _ in splits}
    works = {work for _, work in splits}
    if len(authors) < _NEARLY_ALL * len(names) or not 1 < len(works) <= len(names) / 2:
        return ""
    place = next(number for number, dash in enumerate(dashes) if dash)
    author, work = splits[place]
    dash = dashes[place]
    return _doubt(
        names[place], author, f"{{author}}{dash}{{work}}", work, f"{{work}}{dash}{{author}}"
    )


def _second_part_doubt(names: list[str]) -> str:
    """1860_Eliot_Mill has its author second, and mary_lee_mill may have one of two words."""
    parts = [name.split("_", 2) for name in names]
    if not names or any(len(each) < 3 or is_nobody(each[1]) for each in parts):
        return ""
    firsts = Counter(each[0] for each in parts)
    seconds = Counter(each[1] for each in parts)
    pairs = Counter((each[0], each[1]) for each in parts)
    first, second, _ = parts[0]
    if all(map(str.isdigit, firsts)) and 1 < len(seconds) < len(firsts) > len(names) / 2:
        return _doubt(names[0], first, "{author}_{work}", second, "{}_{author}_{work}")
    surnames = Counter(first for first, _ in pairs)
    shared = [name for name, each in zip(names, parts, strict=True) if surnames[each[0]] > 1]
    if (
        shared
        and len(seconds) == len(pairs)
        and min(pairs.values()) > 1
        and 2 * list(surnames.values()).count(1) >= len(surnames)
        and not _most(_NUMBERED.search(name) for name in names)
    ):
        first, second, _ = shared[0].split("_", 2)
        both = "{author}_{author}_{work}"
        return _doubt(shared[0], first, "{author}_{work}", f"{first} {second}", both)
    return ""


def _doubt(name: str, author: str, pattern: str, other: str, other_pattern: str) -> str:
    return (
        f"The author of {name} could be '{author}' or '{other}'. Give --pattern \"{pattern}\" for"
        f' the first reading, or --pattern "{other_pattern}" for the second.'
    )
