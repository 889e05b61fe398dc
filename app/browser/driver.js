// Loaded into Playwright's Node.js driver before its own code.

const { rmSync } = require("node:fs");

// A signal to the whole process group is for the service, which finishes its calls and then closes our input.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

// Profiles go in one folder, which either process removes if the other is killed.
const folder = process.env.WEBTOOLS_DRIVER_FOLDER;
process.env.TMPDIR = process.env.TEMP = folder;
process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
