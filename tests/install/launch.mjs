// Prints how a host starts an unpacked bundle once its user has chosen a folder, or null without one.
// Usage: node launch.mjs MCPB_PACKAGE BUNDLE [FOLDER]
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";

const [library, extensionPath, folder] = process.argv.slice(2);
const { getMcpConfigForManifest } = await import(pathToFileURL(join(library, "dist/index.js")));
const launch = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8")),
  extensionPath,
  systemDirs: {},
  userConfig: folder ? { folder } : {},
  pathSeparator: sep,
});
console.log(JSON.stringify(launch ? [launch.command, ...launch.args] : null));
