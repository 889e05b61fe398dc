// Runs LibreChat's web search tool on the settings in the environment, and prints what its model would get.
import net from "node:net";

// It may connect to the service and nothing else.
const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...given) {
  const [{ host, port }] = given.flat();
  if (`http://${host}:${port}` !== process.env.WEBTOOLS_URL) {
    console.error(`The client tried to reach ${host}:${port}`);
    process.exit(1);
  }
  return connect.apply(this, given);
};
Object.assign(process.env, { LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" });

// The package's entry point loads every model's SDK, and needs a newer Node than its search tool does.
const { createSearchTool } = await import("./node_modules/@librechat/agents/dist/esm/tools/search/tool.mjs");

const logger = { debug() {}, info() {}, warn: console.error, error: console.error };
const tool = createSearchTool({
  searchProvider: "searxng",
  scraperProvider: "firecrawl",
  rerankerType: "none",
  searxngInstanceUrl: process.env.SEARXNG_INSTANCE_URL,
  firecrawlApiUrl: process.env.FIRECRAWL_API_URL,
  firecrawlApiKey: process.env.FIRECRAWL_API_KEY,
  logger,
});
const args = { query: "协程教程", images: true, news: true, videos: true };
const { content, artifact } = await tool.invoke({ type: "tool_call", id: "1", name: tool.name, args });
console.log(JSON.stringify({ content, ...artifact.web_search }));
