import pytest
from PIL import Image

from app.content.formats import ocr, picture
from app.errors import ToolError
from support.samples import image, read, saved


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
def test_without_ocr_a_picture_gives_its_size_and_the_command(kind, monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)
    document = read(image(kind))
    assert (document.content, document.content_type) == ("A picture of 256 × 256 pixels.", f"image/{kind.lower()}")
    assert "scripts/install --ocr" in document.note


def test_vast_picture_is_only_measured(monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: True)
    monkeypatch.setattr(picture, "MAX_PIXELS", 1000)
    assert "more than 1,000 pixels" in read(image()).note


def test_picture_that_would_fill_the_memory_is_refused():
    with pytest.raises(ToolError, match="too many pixels"):
        read(saved(lambda file: Image.new("1", (14_000, 14_000)).save(file, "PNG")))


def test_damaged_picture_is_refused():
    with pytest.raises(ToolError, match=r"damaged.*FileDownload"):
        read(image()[:20])
