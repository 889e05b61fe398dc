"""Sample documents, written by the libraries that people's own programs use. Benchmarks import them too."""

import io
import struct
import zipfile

import docx
import pptx
import xlsxwriter
import xlwt
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

from app.content.convert import convert
from app.content.document import Source

ENGLISH = (
    "The harbour authority measured the tide at dawn and again at dusk, and found that the new breakwater had lowered "
    "the swell inside the basin by nearly a third. Pilots now bring the larger ferries in without waiting for slack "
    "water, and the fishing fleet has moved back to the eastern quay."
)
CHINESE = (
    "深圳市气象台今天上午发布了台风蓝色预警，预计未来二十四小时内沿海地区将出现七到八级阵风，并伴有大到暴雨。"
    "有关部门提醒市民减少外出，渔船应当尽快回港避风，各区要做好低洼地带的排水准备。"
)

registerFont(UnicodeCIDFont("STSong-Light"))
BODY = ParagraphStyle("body", fontSize=10, leading=12, spaceAfter=8)
HEADING = ParagraphStyle("heading", fontSize=18, leading=22, spaceAfter=10)
CHINESE_BODY = ParagraphStyle("chinese", BODY, fontName="STSong-Light", wordWrap="CJK", leading=15)


def read(body, content_type="", url="https://example.com/dl", **options):
    return convert(Source(body.encode() if isinstance(body, str) else body, url, content_type, **options))


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def image(kind="PNG"):
    return saved(lambda file: Image.linear_gradient("L").convert("RGB").save(file, kind))


def pdf(*flowables, **options):
    return saved(lambda file: SimpleDocTemplate(file, **options).build(list(flowables)))


def long_pdf(pages):
    flowables = []
    for page in range(1, pages + 1):
        flowables += [
            Paragraph(f"Chapter {page}", HEADING),
            *(Paragraph(ENGLISH, BODY) for _ in range(13)),
            PageBreak(),
        ]
    return pdf(*flowables)


def drawn_pdf(*pages, scans=()):
    """Each page is its lines of text. The pages numbered in `scans` lie on a full-page picture."""

    def draw(file):
        canvas = Canvas(file)
        for number, lines in enumerate(pages, 1):
            if number in scans:
                canvas.drawImage(ImageReader(io.BytesIO(image())), 0, 0, *A4)
            for index, line in enumerate(lines):
                canvas.drawString(72, 760 - 14 * index, line)
            canvas.showPage()
        canvas.save()

    return saved(draw)


def word(fill):
    document = docx.Document()
    fill(document)
    return saved(document.save)


def deck(fill):
    presentation = pptx.Presentation()
    fill(presentation)
    return saved(presentation.save)


def workbook(fill, from_1904=False):
    options = {"in_memory": True, "default_date_format": "dd/mm/yy", "date_1904": from_1904}

    def write(file):
        with xlsxwriter.Workbook(file, options) as book:
            fill(book)

    return saved(write)


def xlsx(rows):
    def fill(book):
        sheet = book.add_worksheet("Data")
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)

    return workbook(fill)


def xls(fill):
    book = xlwt.Workbook()
    fill(book)
    return saved(book.save)


def ods(tables, styles=""):
    return odf("spreadsheet", tables, styles)


def odf(kind, body, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    spaces += ' xmlns:number="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"'
    spaces += ' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    label = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": label, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})


def zipped(parts):
    def write(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, data, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)

    return saved(write)


def unzipped(body):
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def declaring_size(body, name, size):
    """The zip with another unpacked size in its directory's entry for `name`."""
    at = body.rindex(name.encode()) - 22
    return body[:at] + struct.pack("<I", size) + body[at + 4 :]


def compound_file(stream):
    """The container of Office 97-2003 and of encrypted Office files, with its one stream renamed."""
    body = xls(lambda book: book.add_sheet("Sheet"))
    return body.replace("Workbook".encode("utf-16-le").ljust(64, b"\0"), stream.encode("utf-16-le").ljust(64, b"\0"))


def feed(entries):
    items = "".join(
        f"<item><title>Post {number}</title><link>https://example.com/{number}</link>"
        f"<description><![CDATA[<p>{ENGLISH}</p><p><a href='/more'>More</a></p>]]></description></item>"
        for number in range(entries)
    )
    return f'<rss version="2.0"><channel><title>Harbour news</title>{items}</channel></rss>'.encode()
