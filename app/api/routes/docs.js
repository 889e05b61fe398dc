(async () => {
  const spec = await (await fetch("openapi.json")).json();
  // PUBLIC_URL is for importers and may be a name that only they can reach. This page calls where it came from.
  spec.servers = [{ url: new URL(".", location.href).href.replace(/\/$/, "") }];
  SwaggerUIBundle({ spec, dom_id: "#swagger-ui", deepLinking: true, displayRequestDuration: true });
})();
