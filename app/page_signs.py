"""What both the browser and the reader of static pages know about how pages are made."""

TRACKER_HOSTS = (
    r"google(?:-analytics|tagmanager|tagservices|syndication|adservices)\.com|doubleclick\.net|hm\.baidu\.com"
    r"|cnzz\.com|51\.la|umeng\.com|hotjar\.com|clarity\.ms|cloudflareinsights\.com|connect\.facebook\.net|plausible\.io"
    r"|mc\.yandex\.ru|segment\.(?:io|com)|mixpanel\.com|ingest\.(?:\w+\.)?sentry\.io"
)
"""A pattern for the hosts that only count visitors or sell their attention."""

MOUNT_IDS = ("root", "app", "__next", "__nuxt", "___gatsby", "svelte", "q-app", "react-root", "app-root")
"""The ids of the elements into which frameworks draw a whole page."""
