import { rmSync } from "node:fs";
import { join } from "node:path";
import { bun, prepareEmbedded, ROOT, stamps } from "./compile";

// npm's `prepare`. The package holds the bundled source, which bin/away-team.mjs compiles on its first run, and the API.
prepareEmbedded();
for (const folder of ["dist/app", "dist/api"]) rmSync(join(ROOT, folder), { recursive: true, force: true });
// A split `require` becomes `import.meta.require`, which that second build would not follow.
const SPLIT = ["--splitting", "--no-split-require"];
bun("build", "src/main.ts", "--target=bun", ...SPLIT, "--minify", ...stamps(), "--outdir=dist/app");
bun("build", "src/api/index.ts", "--target=node", "--outdir=dist/api");
bun(
  "node_modules/typescript/bin/tsc",
  ...["src/api/index.ts", "--ignoreConfig", "--declaration", "--emitDeclarationOnly", "--strict", "--skipLibCheck"],
  ...["--types", "bun", "--module", "preserve", "--target", "esnext", "--rootDir", "src/api", "--outDir", "dist/api"],
);
