// The five tools from Node 18 or later: node examples/calls.mjs
const service = process.env.WEBTOOLS_URL ?? "http://127.0.0.1:8000";
const key = process.env.WEBTOOLS_API_KEY;

async function call(tool, args) {
  const response = await fetch(`${service}/tools/${tool}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(args),
  });
  const reply = await response.json();
  if (!reply.ok) throw new Error(`${tool}: ${reply.error.message}`);
  return reply;
}

const { urls } = await call("WebSearch", { query: "Python asyncio tutorial", num: 3 });
const page = await call("WebFetch", { url: urls, maxLength: 500 });
console.log(`${page.title}\n${page.content}\n`);

const head = await call("HttpRequest", { url: page.finalUrl, method: "HEAD" });
console.log(head.status, head.headers["content-type"]);

const { images: [image] } = await call("ImageSearch", { query: "Python logo", count: 1 });
const file = await call("FileDownload", { url: image.url, headers: { Referer: image.pageUrl } });
console.log(file.path, file.fileUrl);
