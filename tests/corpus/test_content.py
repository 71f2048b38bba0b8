"""Only the author's text is counted, and all of it."""

import pytest

import stylodist
from stylodist import StylodistError
from stylodist.corpus.opening import open_corpus
from stylodist.corpus.reading import Reading
from stylodist.corpus.text import read
from tests.documents import odt, pdf, saved, tokens, words, xhtml, zipped


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("docx-hidden/A_a.docx", "dear sir thanks"),
        ("gutenberg-old-header/A_old.txt", "it was a cold day"),
        ("gutenberg-old-header/A_credit.txt", "it was a cold day"),
        ("gutenberg-two-volumes/A_both.txt", "first volume second volume here"),
        ("line-end-hyphens/Lee_tei.xml", "wonderful"),
        ("markup-in-text/A_rtf.txt", "one two"),
        ("markup-in-text/A_url.txt", "see"),
        ("markup-in-text/A_br.txt", "it was good we sang danced"),
        ("markup-in-text/A_tags.txt", "she was very glad and left"),
        ("markup-in-text/A_entity.txt", "þurȝ the gate"),
        ("page-numbers-html/A_a.html", "she went to the door of it and left"),
        ("tei-front-and-stage/Lee_a.xml", "act one enter tom good day"),
        ("tei-gap/Lee_a.xml", "the wold says no"),
        ("tei-tokenised/Lee_tokens.xml", "i don't know tom's dog"),
        ("undeclared-entity/Lee_a.xml", "arma cano"),
    ],
)
def test_misread_content(data, file, expected):
    (text,) = open_corpus(data("misread") / file.replace("/", "/corpus/")).texts
    assert tokens(read(text)[0]) == expected.split()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("<p>One<p>two <A HREF='x y'>three</A><BR/>four <sc>f</sc>", "one two three four f"),
        (
            "a&lt;br&gt;b &amp;amp; c&#8217;d caf&#xe9; en&slash;of &c; AT&T;",
            "a b c'd café en of c at t",
        ),
        ("qu<i>s de<p>lorat, if a < b and c > d", "quis deplorat if a b and c d"),
        ("[b]So[/b] it [url=http://x.org/a]is[/url]", "so it is"),
        ("(www.x.org/a_(b)), write to ann.lee@x.co.uk. Now", "write to now"),
        ("of[Pg 12]it [p. xiv] all\n Page 3 of 9\nsee Page 4\n", "of it all see page"),
        ("a [Illustration: THE [old] MILL] b [Footnote 1: Ed.] c [aside]", "a b c aside"),
        (r"The end.\n\nAnd more\nof it", "the end and more of it"),
        ("one xmilestone two", "one two"),
        ("l'Ã©tÃ© donâ€™t", "l'été don't"),
    ],
)
@pytest.mark.parametrize("place", ["file", "cell"])
def test_markup_in_plain_text(tmp_path, place, given, expected):
    (text,) = open_corpus({"A_1": given}).texts
    text = saved(tmp_path / "A_1.txt", given) if place == "file" else text
    assert tokens(read(text)[0]) == tokens(expected)


@pytest.mark.parametrize("tokenizer", ["whitespace", "stylo"])
def test_ready_tokens_are_taken_as_they_stand(tmp_path, tokenizer):
    given = "Produced by <i>x</i> &amp; http://x.org [Pg 1] Ã© xmilestone"
    assert read(saved(tmp_path / "A_1.txt", given), tokenizer)[0] == given
    marked = saved(tmp_path / "A_1.xml", "<front>a</front><div>b<pb/>c <note>x</note></div>")
    assert read(marked, tokenizer)[0].split() == ["a", "bc"]


OLD_LICENCE = "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nterms\n"
OLD_END = "*END THE SMALL PRINT! FOR PUBLIC DOMAIN EBOOKS*Ver.02/11/02*END*\n"
START = "*** START OF THE PROJECT GUTENBERG EBOOK X ***\n"
END = "*** END OF THE PROJECT GUTENBERG EBOOK X ***\nterms\n"


@pytest.mark.parametrize(
    "book",
    [
        f"The Project Gutenberg Etext of X\n{OLD_LICENCE}{OLD_END}\n"
        "This etext was prepared by Y\n\none\n\ntwo\nEnd of Project Gutenberg's X",
        f"Title: X\n{START}\nE-text prepared by Y\n(http://x.org)\n\none two\n"
        f"{END}{OLD_LICENCE}{OLD_END}",
        f"{START}one\n{END}The Project Gutenberg eBook of Z\n{START}\nProduced by Y\n\ntwo\n{END}",
        f"{START}one{' ' * 99}\n\ntwo\n\n  Transcriber's Notes:\n\np. 1: teh\n{END}",
        f"{START}one\n{START}two\n{END}",
        "Produced by Y and the Online\nDistributed Proofreading Team\n\none two",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_gutenberg(tmp_path, book, line_end):
    assert words(tmp_path / "A_1.txt", book.replace("\n", line_end)) == ["one", "two"]


def test_a_text_about_gutenberg_is_whole(tmp_path):
    essay = "Produced by hand, books were dear.\n\nI read Project Gutenberg daily.\n\n"
    essay += "That was not the end of Project Gutenberg at all."
    assert words(tmp_path / "A_1.txt", essay) == tokens(essay)


P4 = (
    '<!DOCTYPE TEI.2 PUBLIC "-//TEI P4//DTD" "tei2.dtd" [<!ENTITY % TEI.XML "INCLUDE">'
    '<!ENTITY % Prose PUBLIC "-//P" "prose.dtd"> %Prose; <!ENTITY own "mine">]>'
    "<TEI.2><teiHeader>&fund.NSF;</teiHeader><text><body><p>{}</p></body></text></TEI.2>"
)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "<s><w>I</w><w>ca</w><w>n't</w><pc>,</pc><w>go</w></s><s><w>Now</w></s>",
            "I can't go now",
        ),
        ("<s><w>I </w><w>am </w><w>gon</w><w>na </w><w>go</w><c>.</c></s>", "I am gonna go"),
        ("<s>\n<w>Tom</w>\n<w>'s</w>\n<w join='right'>can</w>\n<w>not</w></s>", "Tom's cannot"),
        ("<l>\n<w>o</w>\n<pc>'</pc>\n<w>er</w>\n<c> </c>\n<w>it</w></l>", "o'er it"),
        ("<w>won<lb/>der</w> <w><m>un</m><m>do</m></w>", "wonder undo"),
        ("<title>Emma</title>'s <forename>A</forename><surname>B</surname>", "Emma's a b"),
        ("<div type='title_page'>x</div><div>a</div><back><div>x</div></back>", "a"),
        ("<front><div type='preface'>a b</div></front><body/>", "a b"),
        ("<div type='commentary'><head>a</head><p>b</p></div>", "a b"),
        ("a<gap extent='1 word'><desc>x</desc></gap>b c<gap extent='1 letter'/>t", "a b ct"),
        ("<app><rdg>a</rdg> <rdg>x</rdg></app> <app><rdg>x</rdg><lem>b</lem></app>", "a b"),
        ("<choice><unclear>a</unclear><unclear>x</unclear></choice> b", "a b"),
        ("one<pb/>two won<pb/>der wonder", "one two wonder wonder"),
        (
            "won<g ref='char:EOLhyphen'/>\n<pb/>der be-<fw>x</fw>\n<lb break='no'/>fore",
            "wonder before",
        ),
        ("<said><label>X.</label>a <name><reg>x</reg>b</name></said>", "a b"),
        ("<w>a</w> plain word<pc>.</pc>", "a plain word"),
        ("<cit><quote>a</quote><bibl>Hom. Il.</bibl></cit>", "a"),
        ("<p xml:id='a'>a</p><p xml:id='a'>b</p>", "a b"),
        (P4.format("&own; &aelig;t &omacr;s &lgr;"), "mine æt ōs λ"),
        (
            P4.format("mh=nin a)/eide qea\\ *phlhi+a/dew *)axilh=os"),
            "μῆνιν ἄειδε θεὰ Πηληϊάδεω Ἀχιλῆος",
        ),
        (P4.format("the word <foreign lang='greek'>lo/gos</foreign> is"), "the word λόγος is"),
    ],
)
def test_tei_as_projects_write_it(tmp_path, markup, expected):
    assert words(tmp_path / "A_1.xml", markup) == tokens(expected)


PLAY = (
    "<front><sp>x</sp></front><div1 type='act'><head>Act</head><stage>Enter</stage><sp><speaker>Tom"
    "</speaker><l>Good <stage>bows</stage> day</l></sp></div1><div1 type='song'>La</div1>"
)


def test_only_speech_or_without_named_elements(tmp_path, data):
    path = tmp_path / "A_1.xml"
    assert words(path, PLAY, speech_only=True) == ["good", "day"]
    assert words(path, PLAY, dropped=("stage", "div:song")) == ["act", "good", "day"]
    with pytest.raises(StylodistError, match=r"A_1\.xml marks no speech"):
        words(path, "<p>prose</p>", speech_only=True)
    result = stylodist.features(data("misread") / "tei-front-and-stage/corpus", speech_only=True)
    assert set(result.wordlist.word) == {"good", "day"}


def test_reading_options_are_in_every_key(tmp_path):
    whole = saved(tmp_path / "A_1.xml", PLAY)
    assert whole.identity != saved(tmp_path / "A_1.xml", PLAY, speech_only=True).identity
    options = Reading(dropped=("head",))
    assert open_corpus(tmp_path).hashes() != open_corpus(tmp_path, reading=options).hashes()
    counted = [stylodist.features(tmp_path, drop_elements=each) for each in (None, ["<Stage>"])]
    assert set(counted[0].wordlist.word) - set(counted[1].wordlist.word) == {"enter", "bows"}


def test_a_web_page(tmp_path):
    links = "".join(f"<li><a href='#{n}'>Chapter</a>" for n in range(4))
    page = (
        f"<header>x</header><ul>{links}</ul><article><p>one<span class='pageno' id='p'/> two"
        "<a class='fnanchor'>[a]</a><i hidden>x</i><footer>three</footer>"
        "</article><footer>x</footer>"
    )
    assert words(tmp_path / "A_1.html", page) == ["one", "two", "three"]


def test_epub_2s_contents(tmp_path):
    items = "".join(f'<item id="{x}" href="{x}.html"/>' for x in "abc")
    spine = "".join(f'<itemref idref="{x}"/>' for x in "abc")
    guide = '<reference type="toc" href="a.html"/><reference type="toc" href="c.html#list"/>'
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
        "book.opf": f"<package>{items}{spine}{guide}</package>",
        "a.html": xhtml(["Contents"]),
        "b.html": "<h1>Index</h1>" + "<p><a href='c.html'>Chapter one</a></p>" * 3,
        "c.html": xhtml(["the story"]),
    }
    assert words(tmp_path / "A_1.epub", zipped(parts)) == ["the", "story"]


def test_words_contents_and_hidden_styles(tmp_path):
    def run(text, properties=""):
        return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text} </w:t></w:r>"

    def field(step):
        return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'

    body = (
        f"<w:p>{field('begin')}<w:r><w:instrText> TOC \\o</w:instrText></w:r>{run('x')}</w:p>"
        f"<w:p>{field('begin')}{run('x')}{field('end')}{run('x')}{field('end')}{run('one')}</w:p>"
        f'<w:p><w:pPr><w:pStyle w:val="Verzeichnis1"/></w:pPr>{run("x")}</w:p>'
        "<w:p>"
        + run("x", '<w:rStyle w:val="Hint"/>')
        + run("two", '<w:vanish w:val="0"/>')
        + "</w:p>"
    )
    styles = (
        '<w:style w:styleId="Hint"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Verzeichnis1"><w:name w:val="toc 1"/></w:style>'
    )
    parts = {"word/document.xml": body, "word/styles.xml": styles}
    data = zipped({name: f'<w:x xmlns:w="urn:w">{part}</w:x>' for name, part in parts.items()})
    assert words(tmp_path / "A_1.docx", data) == ["one", "two"]


def test_what_opendocument_does_not_print(tmp_path):
    body = (
        "<text:tracked-changes><text:p>x</text:p></text:tracked-changes>"
        "<text:table-of-content><text:p>x</text:p></text:table-of-content>"
        '<text:p>o<text:soft-page-break/>ne<text:s/>two<text:span text:style-name="H">x</text:span>'
        "<text:line-break/>three<office:annotation><text:p>x</text:p></office:annotation></text:p>"
    )
    assert words(tmp_path / "A_1.odt", odt([], body)) == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rb"one {\v x}{\deleted x}\v x\v0 two\cell thr\-ee", "one two three"),
        (rb'{\field{\*\fldinst{HYPERLINK "a.html"}}{\fldrslt{\ul one}}} two', "one two"),
        (rb"{\field{\*\fldinst { TOC \\o}}{\fldrslt x\par x}}one", "one"),
        (rb"{\listtext a.\tab}one{\pict\pngblip 89abcdef}", "one"),
        (rb"\ansicpg1251 \'e4\'e0 " + "нет".encode("cp1251"), "да нет"),
    ],
)
def test_rtf(tmp_path, body, expected):
    assert words(tmp_path / "A_1.rtf", rb"{\rtf1\ansi " + body + b"}") == expected.split()


def test_a_printed_books_heads_numbers_and_hyphens(tmp_path):
    bodies = [
        ["It was a won-", "derful day, and the well-", "known road was with-"],
        ["out end. Yes.", "A wonderful and well-known", "thing for the Anglo-"],
        ["Saxon to see with-", "out his spec-", "tacles, without doubt."],
        ["Yes.", "So it went on", "for a time."],
        ["Yes.", "And then it", "came to an end."],
    ]
    heads = ["THE MILL 11", "12 ANN LEE", "THE ROAD 13", "14 ANN LEE", "A Last Word"]
    feet = ["ix", "- x -", "Page 3 of 5", "4", "5"]
    pages = [[*x[0], (x[1], 50), (x[2], 800)] for x in zip(bodies, heads, feet, strict=True)]
    plain = " ".join(line for body in bodies for line in body)
    expected = plain.replace("well- ", "well-").replace("o- ", "o-").replace("- ", "")
    assert words(tmp_path / "A_1.pdf", pdf(pages)) == tokens(expected)


def test_a_word_processor_breaks_only_at_typed_hyphens(tmp_path):
    page = ["a well-known, red-faced, ill-bred and one-eyed old-", "fashioned man"]
    assert words(tmp_path / "A_1.pdf", pdf([page]))[-3:] == ["old", "fashioned", "man"]


def test_a_single_pages_marked_head_and_hyphens_within_lines(tmp_path):
    page = [("~Ann Lee, a letter", 50), "the pre- and post-war exa‐", "mination"]
    assert words(tmp_path / "A_1.pdf", pdf([page])) == tokens("the pre and post war examination")


@pytest.mark.parametrize("pages", [[[]], [["Scanned by a library"]] * 3])
def test_a_scan_is_refused_by_name(tmp_path, pages):
    with pytest.raises(StylodistError, match=r"A_1\.pdf has no text.*scan"):
        words(tmp_path / "A_1.pdf", pdf(pages, picture=True))


def test_a_pdf_past_the_limits_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("stylodist.corpus.formats.pdf.PDF_PAGES", 2)
    with pytest.raises(StylodistError, match=r"A_1\.pdf has more pages"):
        words(tmp_path / "A_1.pdf", pdf([["x"]] * 3))
    monkeypatch.setattr("stylodist.corpus.formats.pdf.TEXT_BYTES", 10**5)
    with pytest.raises(StylodistError, match=r"A_1\.pdf, unpacked"):
        words(tmp_path / "A_1.pdf", pdf([["x" * 10**5]]))
