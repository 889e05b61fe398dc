"""The only way out: the address policy, the HTTP client and the browser's proxy."""
