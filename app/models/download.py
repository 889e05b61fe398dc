"""FileDownload."""

from pydantic import Field

from app.models.base import Arguments, Success
from app.models.untidy import Headers, Phrase, Url


class FileDownloadArguments(Arguments):
    url: Url = Field(description="The file's http or https URL.")
    filename: Phrase | None = Field(None, description="Name to save it under. Default: the server's name for it.")
    save_dir: Phrase = Field("./downloads", description="A folder within the download roots. Default ./downloads.")
    headers: Headers | None = Field(None, description='Request headers as JSON, such as {"Referer": "https://…"}.')


class FileDownloadReply(Success):
    path: str = Field(description="Absolute path on the server.")
    filename: str
    size: int = Field(description="Bytes.")
    content_type: str
    sha256: str
    final_url: str = Field(description="Where redirects led.")
    file_url: str = Field(description="Serves the file for 24 hours.")
