"""Each app's settings, as `webtools connect` prints them."""

# {url} is this service, {address} its host and port, {key} its key, and
# {searxng} its SearXNG address with the search token.
PROTOCOLS = """\
SearXNG      {searxng}
Firecrawl    {url}
Open WebUI   {url}/open-webui/search and {url}/open-webui/load
MCP          {url}/mcp
OpenAPI      {url}/openapi.json
Key          {key}"""

APPS = {
    "open-webui": """\
# Its environment. Values that were saved in its admin settings, under Web Search, win: change them there.
ENABLE_WEB_SEARCH=true
WEB_SEARCH_ENGINE=external
EXTERNAL_WEB_SEARCH_URL={url}/open-webui/search
EXTERNAL_WEB_SEARCH_API_KEY={key}
WEB_LOADER_ENGINE=external
EXTERNAL_WEB_LOADER_URL={url}/open-webui/load
EXTERNAL_WEB_LOADER_API_KEY={key}""",
    "librechat": """\
# In .env:
SEARXNG_INSTANCE_URL={searxng}
FIRECRAWL_API_URL={url}
FIRECRAWL_API_KEY={key}

# In librechat.yaml:
webSearch:
  searchProvider: searxng
  scraperProvider: firecrawl
  rerankerType: none
  allowedAddresses: ["{address}"] # Only if this address is a private one.""",
    "cherry-studio": """\
# In its web search settings, choose Firecrawl, which gives results with their pages:
API host: {url}
API key: {key}

# Or, in a version without Firecrawl, choose Searxng:
API host: {searxng}""",
    "lobechat": """\
# Its environment:
SEARCH_PROVIDERS=searxng
SEARXNG_URL={searxng}
CRAWLER_IMPLS=firecrawl
FIRECRAWL_URL={url}/v2
FIRECRAWL_API_KEY={key}""",
    "dify": """\
# The SearXNG plugin:
SearXNG base URL: {searxng}/search

# The Firecrawl plugin's scrape, search and map tools:
Base URL: {url}
API key: {key}

# Or all five tools, as a custom tool that is authorized by a header:
Schema: {url}/openapi.json?flat=true
Prefix: Custom
Key: Authorization
Value: Bearer {key}""",
    "anythingllm": """\
# In its agent skills, choose SearXNG for web search:
SearXNG API Base URL: {searxng}/search""",
    "vane": """\
# Its environment, or SearXNG URL in its settings:
SEARXNG_API_URL={searxng}""",
    "ragflow": """\
# In an agent's SearXNG tool. RAGFlow refuses a private address unless its environment has ALLOW_ANY_HOST=1,
# which also lets its other tools reach private addresses.
SearXNG URL: {searxng}""",
    "n8n": """\
# The SearXNG tool's credential:
API URL: {searxng}

# The Firecrawl community node's credential:
Base URL: {url}/v2
API key: {key}""",
    "langchain": """\
from langchain_community.document_loaders import FireCrawlLoader
from langchain_community.utilities import SearxSearchWrapper

search = SearxSearchWrapper(searx_host="{searxng}")
loader = FireCrawlLoader("https://example.com", mode="scrape", api_url="{url}", api_key="{key}")""",
    "llamaindex": """\
from llama_index.readers.web import FireCrawlWebReader

reader = FireCrawlWebReader(mode="scrape", api_url="{url}", api_key="{key}")""",
    "litellm": """\
# Its environment. search_provider="searxng" gives snippets, and "firecrawl" whole pages.
SEARXNG_API_BASE={searxng}
FIRECRAWL_API_BASE={url}/v2
FIRECRAWL_API_KEY={key}""",
    "gpt-researcher": """\
# Its environment:
RETRIEVER=searx
SEARX_URL={searxng}
SCRAPER=firecrawl
FIRECRAWL_SERVER_URL={url}
FIRECRAWL_API_KEY={key}""",
    "openclaw": """\
# Its environment, with its searxng and firecrawl plugins installed. The address must be a private one.
SEARXNG_BASE_URL={searxng}
FIRECRAWL_BASE_URL={url}
FIRECRAWL_API_KEY={key}""",
    "deerflow": """\
# In config.yaml, in place of the tools of these names:
tools:
  - name: web_search
    group: web
    use: deerflow.community.searxng.tools:web_search_tool
    base_url: {searxng}
  - name: web_fetch
    group: web
    use: deerflow.community.fastcrw.tools:web_fetch_tool
    base_url: {url}
    api_key: "{key}\"""",
    "firecrawl-py": """\
from firecrawl import Firecrawl

firecrawl = Firecrawl(api_url="{url}", api_key="{key}")""",
}
