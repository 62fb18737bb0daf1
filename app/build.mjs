// Writes page.js, page.css and page.html into the folder given. busk fills the last one in with the others.
import { copyFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2];
const licence = await readFile("node_modules/three/LICENSE", "utf8");

await build({
  entryPoints: ["src/page.ts", "src/page.css"],
  outdir,
  bundle: true,
  minify: true,
  format: "iife",
  target: ["es2022", "safari16.4"],
  banner: { js: `/*! This bundle includes three.js.\n\n${licence}*/` },
  logLevel: "warning",
});
await copyFile("src/page.html", join(outdir, "page.html"));
