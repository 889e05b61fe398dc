"""ImageSearch."""

from app.models.base import Reply
from app.models.search import Image, ImageSearchArguments, ImageSearchReply
from app.search.query import Query
from app.tools.services import Call


async def image_search(arguments: ImageSearchArguments, call: Call) -> Reply:
    query = Query.parse(arguments.query, "images", arguments.count, safe="strict" if arguments.safe_search else "off")
    answer = await call.services.search.find(query)
    images = [Image.model_validate(row._asdict()) for row in answer.rows]
    return ImageSearchReply(images=images, engine=answer.engine, note=answer.note)
