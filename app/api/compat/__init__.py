"""Other services' protocols, for apps that have settings for those and not for tools. None is in /openapi.json."""
