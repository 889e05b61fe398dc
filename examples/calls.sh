#!/bin/sh
# The five tools from curl: examples/calls.sh
set -eu
service=${WEBTOOLS_URL:-http://127.0.0.1:8000}
page=${PAGE_URL:-https://example.com}

call() {
    curl --silent --show-error "$service/tools/$1" \
        --header "Authorization: Bearer ${WEBTOOLS_API_KEY:-}" \
        --header "Content-Type: application/json" \
        --data "$2"
    echo
}

call WebSearch '{"query": "Python asyncio tutorial", "num": 3}'
call WebFetch '{"url": ["'"$page"'"], "maxLength": 500}'
call HttpRequest '{"url": "'"$page"'", "method": "HEAD"}'
call ImageSearch '{"query": "Python logo", "count": 1}'
call FileDownload '{"url": "'"$page"'", "filename": "example.html"}'
