"""One text, saved in every format as its usual writers save it."""

import io
import json
import re
import zlib
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from stylodist.corpus.opening import open_corpus
from stylodist.corpus.reading import Reading
from stylodist.corpus.text import read
from stylodist.counting.streams import tokenise
from stylodist.counting.tokenizers import Tokenizer


def tokens(content):
    stream = tokenise([content], Tokenizer())
    return stream.tokens.take(stream.ids).to_pylist()


def saved(path, data, **options):
    """The one text in a file with this content, to be read with these options."""
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    (text,) = open_corpus(path, reading=Reading(**options)).texts
    return text


def words(path, data, **options):
    return tokens(read(saved(path, data, **options))[0])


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


def tokenised_tei(lines):
    """A token on each line of the file."""
    sentences = (re.findall(r"\w+[’']?|[^\w\s]", line) for line in lines)
    marked = (
        "".join(f"\n  <w>{x}</w>" if x[0].isalnum() else f"\n  <pc>{escape(x)}</pc>" for x in each)
        for each in sentences
    )
    return f"<TEI><text><body><p>{''.join(f'<s>{x}</s>' for x in marked)}</p></body></text></TEI>"


def odt(lines, body=None):
    note = "<text:note><text:note-body><text:p>stray</text:p></text:note-body></text:note>"
    body = body or wrap(lines, "text:p", "", "<text:span>{}</text:span>" + note)
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "style"))
    hidden = (
        '<style:style style:name="H"><style:text-properties text:display="none"/></style:style>'
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{hidden}"
        f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
        "</office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def rtf(lines):
    body = "".join(x if x.isascii() else f"\\u{ord(x)}?" for x in "\\par\n".join(lines))
    start = r"{\rtf1\ansi{\fonttbl{\f0 Times;}}{\info{\title Stray}}{\header Stray}\pard "
    return (start + body + r"{\footnote stray}}").encode()


def pdf(pages, picture=False):
    """Each page is a list of lines, or of (line, points from the top). ~ marks a head as such."""
    placed = [
        [line if isinstance(line, tuple) else (line, 100 + 14 * n) for n, line in enumerate(page)]
        for page in pages
    ]
    unusual = sorted({x for page in placed for line, _ in page for x in line if not x.isascii()})
    codes = {ord(letter): 160 + place for place, letter in enumerate(unusual)}
    pairs = "".join(f"<{code:02x}> <{point:04x}>\n" for point, code in codes.items())
    letters = (
        "begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n"
        f"{len(codes)} beginbfchar\n{pairs}endbfchar endcmap"
    )

    def stream(content, about=""):
        packed = zlib.compress(content if isinstance(content, bytes) else content.encode())
        start = f"<<{about}/Filter/FlateDecode/Length {len(packed)}>>stream\n"
        return start.encode() + packed + b"\nendstream"

    kids = " ".join(f"{6 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding/ToUnicode 4 0 R>>",
        stream(letters),
        stream("0", "/Subtype/Image/Width 1/Height 1/ColorSpace/DeviceGray/BitsPerComponent 8"),
    ]
    for page in placed:
        shown = "".join(
            f"/{'Artifact' if line.startswith('~') else 'P'} BMC BT /F 9 Tf 50 {842 - depth} Td"
            f" <{line.translate(codes).encode('latin-1').hex()}> Tj ET EMC\n"
            for line, depth in page
        )
        resources = "/Resources<</Font<</F 3 0 R>>/XObject<</P 5 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(stream(("q 595 0 0 842 0 0 cm /P Do Q\n" if picture else "") + shown))
    data = b"%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        content = content if isinstance(content, bytes) else content.encode()
        data += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    return data + (table + end).encode()


def printed(lines):
    """Six lines to a page, under a running head and above a page number."""
    starts = range(0, len(lines), 6)
    pages = [[*lines[start : start + 6], (f"Page {1 + start // 6}", 800)] for start in starts]
    return pdf([[("A stray head", 50), *page] for page in pages] if len(pages) > 1 else pages)


def workbook(frame, **options):
    data = io.BytesIO()
    frame.to_excel(data, index=False, **options)
    return data.getvalue()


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
    ".odt": odt,
    ".rtf": rtf,
    ".pdf": printed,
    ".tei": lambda lines: tokenised_tei(lines).encode(),
    ".fb2.zip": lambda lines: zipped({"book.fb2": TEXT_FORMATS[".fb2"](lines)}),
}
CORPORA = {
    ".zip": lambda lines: zipped({"corpus/A_1.txt": "\n".join(lines), "__MACOSX/._A_1.txt": "x"}),
    ".csv": lambda lines: _frame(lines).to_csv(index=False).encode(),
    ".xlsx": lambda lines: workbook(_frame(lines)),
    ".jsonl": lambda lines: json.dumps({"text": "\n".join(lines), "author": "A"}).encode(),
    ".parquet": lambda lines: _frame(lines).to_parquet(),
}


def _frame(lines):
    return pd.DataFrame({"text": ["\n".join(lines)], "author": "A"})
