import { statSync } from "node:fs";
import { join } from "node:path";
import { isVendored } from "../core/files";
import { git, splitNul } from "../core/git";
import { isInside, listFolder, realPath, statOf, unlessMissing } from "../core/read";

/** The links in a checkout that lead to a folder or to data outside it. One to a program, as in a virtual environment, is no danger. */
export function linksLeaving(checkout: string): { path: string; target: string }[] {
  const tracked = splitNul(git(checkout, "ls-files", "-z", "--stage")).flatMap(
    (line) => /^120000 .*?\t(.*)/s.exec(line)?.[1] ?? [],
  );
  const others = splitNul(git(checkout, "ls-files", "-z", "--others", "--directory")).map((path) =>
    path.replace(/\/$/, ""),
  );
  // Git lists an ignored folder as a whole. A link to uploads or to data often lies just inside one.
  const inside = others
    .filter((path) => !isVendored(path) && statOf(join(checkout, path))?.isDirectory())
    .flatMap((folder) =>
      listFolder(join(checkout, folder))
        .slice(0, 1000)
        .map((name) => `${folder}/${name}`),
    );
  return [...tracked, ...others, ...inside].flatMap((path) => {
    if (!statOf(join(checkout, path))?.isSymbolicLink()) return [];
    const target = realPath(join(checkout, path));
    const behind = unlessMissing(() => statSync(target));
    const isProgram = behind?.isFile() && behind.mode & 0o111;
    return behind && !isProgram && !isInside(checkout, target) && !isInside(target, checkout) ? { path, target } : [];
  });
}
