"""One text, saved in every format as its usual writers save it."""

import io
import json
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def wrap(lines, tag, inline, marked=None):
    """On one line, with markup inside each paragraph's first word."""
    marked = marked or f"<{inline}>{{}}</{inline}>"
    return "".join(f"<{tag}>{marked.format(escape(x[0]))}{escape(x[1:])}</{tag}>" for x in lines)


def xhtml(lines):
    return (
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/>'
        "<style>p {color: red}</style></head>"
        f"<body><script>var stray</script><!-- stray -->{wrap(lines, 'p', 'b')}</body></html>"
    )


def tei(lines, author="", title="Stray"):
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>'
        f"<title>{title}</title><author>{author}</author></titleStmt></fileDesc></teiHeader><text><body>"
        f"<sp><speaker>Stray</speaker>{wrap(lines, 'l', 'hi')}<note>stray</note>"
        "</sp></body></text></TEI>"
    )


def docx(lines):
    runs = "".join(
        f"<w:p><w:r><w:t>{escape(x[0])}</w:t></w:r>"
        "<w:del><w:r><w:delText>stray</w:delText></w:r></w:del>"
        f"<w:r><w:instrText>STRAY</w:instrText><w:t>{escape(x[1:])}</w:t></w:r></w:p>"
        for x in lines
    )
    body = f'<w:document xmlns:w="urn:w"><w:body>{runs}</w:body></w:document>'
    return zipped({"word/document.xml": body, "word/footnotes.xml": "<t>stray</t>"})


def epub(lines):
    items = {"nav": "nav.xhtml", "one": "z%20one.xhtml", "two": "a.xhtml"}
    manifest = "".join(
        f'<item id="{name}" href="{href}" media-type="application/xhtml+xml" properties="{name}"/>'
        for name, href in items.items()
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in items)
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
            "O/book.opf": f'<package xmlns="urn:opf">{manifest}<spine>{spine}</spine></package>',
            "O/a.xhtml": xhtml(lines[1:]),
            "O/z one.xhtml": xhtml(lines[:1]),
            "O/nav.xhtml": xhtml(["stray"]),
        }
    )


def conllu(lines):
    def token(number, word):
        parts = [
            (f"{2 * number - 1}-{2 * number}", word),
            (2 * number - 1, "stray"),
            (2 * number, "stray"),
        ]
        return "".join(f"{place}\t{form}" + "\t_" * 8 + "\n" for place, form in parts)

    return "".join(
        "# sent_id = stray\n" + "".join(token(*x) for x in enumerate(line.split(), 1)) + "\n"
        for line in lines
    )


TEXT_FORMATS = {
    ".txt": "\n".join,
    ".md": lambda lines: (
        "---\ntitle: Stray\n---\n" + "".join(f"# [{x}](stray.html)\n\n" for x in lines)
    ),
    ".xml": tei,
    ".html": xhtml,
    ".conllu": conllu,
    ".fb2": lambda lines: (
        "<FictionBook><description><book-title>Stray</book-title></description>"
        f'<body>{wrap(lines, "p", "emphasis")}<a type="note">stray</a></body>'
        '<body name="notes"><p>stray</p></body><binary>c3RyYXk=</binary></FictionBook>'
    ),
}
FORMATS = {
    **{
        suffix: lambda lines, make=make: make(lines).encode()
        for suffix, make in TEXT_FORMATS.items()
    },
    ".docx": docx,
    ".epub": epub,
}
CORPORA = {
    ".zip": lambda lines: zipped({"corpus/A_1.txt": "\n".join(lines), "__MACOSX/._A_1.txt": "x"}),
    ".csv": lambda lines: _frame(lines).to_csv(index=False).encode(),
    ".jsonl": lambda lines: json.dumps({"text": "\n".join(lines), "author": "A"}).encode(),
    ".parquet": lambda lines: _frame(lines).to_parquet(),
}


def _frame(lines):
    return pd.DataFrame({"text": ["\n".join(lines)], "author": "A"})
