// Writes the .js, .css and .html of each page into the folder given. busk fills page.html in with its others.
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2];
const pages = ["page", "live"];
const licence = await readFile("node_modules/three/LICENSE", "utf8");

await build({
  entryPoints: pages.flatMap((page) => [`src/${page}.ts`, `src/${page}.css`]),
  outdir,
  bundle: true,
  minify: true,
  format: "iife",
  target: ["es2022", "safari16.4"],
  banner: { js: `/*! This bundle includes three.js.\n\n${licence}*/` },
  logLevel: "warning",
});
for (const page of pages) await copyFile(`src/${page}.html`, join(outdir, `${page}.html`));
