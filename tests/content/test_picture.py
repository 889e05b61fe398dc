import pytest

from app.content.document import Source
from app.content.formats import picture
from support.samples import image


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"])
def test_picture_gives_its_size(kind):
    document = picture.read(Source(image(kind), "https://example.com/a"), f"image/{kind.lower()}")
    assert (document.content, document.content_type) == ("A picture of 256 × 256 pixels.", f"image/{kind.lower()}")
