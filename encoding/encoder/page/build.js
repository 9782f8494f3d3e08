// Builds the offline page: node build.js FOLDER_OF_WHEELS OUT.html
// Every tool and input is pinned and nothing depends on the clock or the folder, so all machines get the same bytes.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { gzipSync, unzipSync, zipSync } from "fflate";
import { loadPyodide } from "pyodide";
import { install } from "./runtime/install.js";

const [wheels, out] = process.argv.slice(2);
const here = dirname(fileURLToPath(import.meta.url));
const runtime = dirname(createRequire(import.meta.url).resolve("pyodide"));
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
const site = pyodide.runPython("import site; site.getsitepackages()[0]").slice(1);
const UNUSED = /(^|\/)tests\/|\.(pyi|pxd|h|a|c)$/;

function pythonFiles() {
  const files = {};
  for (const wheel of readdirSync(wheels)) {
    const unpacked = unzipSync(readFileSync(join(wheels, wheel)), { filter: ({ name }) => !UNUSED.test(name) });
    for (const [name, content] of Object.entries(unpacked)) if (!name.endsWith("/")) files[`${site}/${name}`] = content;
  }
  for (const name of readdirSync(dirname(here), { recursive: true }).filter((name) => /\.(py|json|txt)$/.test(name))) {
    files[`${site}/veilmatch_encoder/${name.replaceAll(sep, "/")}`] = readFileSync(join(dirname(here), name));
  }
  return files;
}

/** Swaps each source file that the page imports at start for its bytecode. */
function precompile(packages, stdlib) {
  install(pyodide, packages);
  const compiled = pyodide.pyimport("veilmatch_encoder.page.precompile").bytecode();
  for (const [origin, code] of Object.entries(compiled.toJs({ dict_converter: Object.fromEntries }))) {
    const inStdlib = origin.split(".zip/")[1];
    const [files, name] = inStdlib ? [stdlib, inStdlib] : [packages, origin.slice(1)];
    delete files[name];
    files[`${name}c`] = code;
  }
}

function zip(files) {
  const names = Object.keys(files).filter((name) => !name.endsWith("/"));
  const sorted = Object.fromEntries(names.sort().map((name) => [name, files[name]]));
  return zipSync(sorted, { level: 0, mtime: "2020-01-01T12:00:00" }); // local time in, local time out
}

function archive() {
  const read = (name) => readFileSync(join(runtime, name));
  const [packages, stdlib] = [pythonFiles(), unzipSync(read("python_stdlib.zip"))];
  precompile(packages, stdlib);
  const files = {
    ...packages,
    "python_stdlib.zip": zip(stdlib),
    "pyodide.asm.wasm": read("pyodide.asm.wasm"),
    "pyodide-lock.json": read("pyodide-lock.json"),
  };
  return gzipSync(zip(files), { mtime: 0 });
}

function bundle(entry, options) {
  const settings = { bundle: true, format: "esm", write: false, absWorkingDir: here, entryPoints: [entry] };
  return buildSync({ ...settings, ...options }).outputFiles[0].text;
}

const base64 = (data) => Buffer.from(data).toString("base64");
const allow = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const [script, style] = [bundle("ui/main.js"), bundle("ui/style.css")];
const worker = bundle("runtime/worker.js", { minify: true, external: ["node:*", "ws"], logLevel: "error" });
const policy = [
  "default-src 'none'",
  `script-src ${allow(script)} 'wasm-unsafe-eval'`,
  `style-src ${allow(style)}`,
  "worker-src data:",
  "connect-src 'none'",
  "form-action 'none'",
  "base-uri 'none'",
];
const parts = {
  policy: `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
  style: `<style>${style}</style>`,
  scripts: [
    `<script type="text/plain" id="worker">${base64(worker)}</script>`,
    `<script type="text/plain" id="archive">${base64(archive())}</script>`,
    `<script type="module">${script}</script>`,
  ].join("\n"),
};
const html = (name) => readFileSync(join(here, `ui/${name}.html`), "utf8");
const template = html("index").replace(/<!-- include: (\w+) -->/g, (_, name) => html(name));
writeFileSync(`${out}.part`, template.replace(/<!-- build: (\w+) -->/g, (_, name) => parts[name]));
renameSync(`${out}.part`, out);
