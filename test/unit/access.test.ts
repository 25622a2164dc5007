import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { judge as judgeCall } from "../../src/access";
import { quoteShell } from "../../src/core/quote";

const checkAccess = (...args) => judgeCall(...args).denial;

const NONE = { commands: [], tools: [] };
const machine = { home: "/home/dev", cwd: "/home/dev/shop", env: {}, platform: "linux" };

const judge = (access, command, kind = "shell", writes = undefined) =>
  checkAccess(
    { name: "Bash", kind, command },
    {
      machine,
      actor: { name: "agent", access, writes },
      cwd: machine.cwd,
      roots: [machine.cwd],
      allow: NONE,
      deny: NONE,
      userWork: () => ({ changed: ["mine.txt"], staged: [] }),
    },
  );

const LEVELS = ["look", "probe", "edit", "publish"];

/** Commands under the least level that may run them. */
const LEAST = {
  look: [
    "git log --oneline -5 | head",
    "rg -n 'a > b' src",
    "gh pr view 3 --json title",
    "gh issue create -t Bug -b 'rm -rf x'",
    "away-team brief total",
    "away-team memory add --agent scout x",
    "away-team crew tune",
    "git stash list",
    "gh api repos/o/r/issues",
  ],
  probe: [
    "npm test",
    "cargo build --release",
    'd=$(mktemp -d); cp -r src "$d"; sed -i s/a/b/ "$d/src/a.js"',
    "away-team check -- pytest -x",
    "prettier --check .",
    "cd /tmp/copy && go mod tidy -go=1.24",
    "ssh-keygen -lf key.pub",
    "ssh-keygen -t ed25519 -f /tmp/key",
    "python -c 'print(open(\"a\").read())'",
  ],
  edit: [
    "echo x > src/a.js",
    "echo x > /tmp/../home/dev/shop/a",
    "prettier --write src",
    "npm install left-pad",
    "git commit -m x -- src/a.js",
    "away-team verify -- npx jest -u",
    "tar xf a.tar",
    "ssh-keygen -f key",
    "ssh-keygen -t ed25519",
    "ssh-keygen -Y sign -f /tmp/key -n file a.txt",
    "rm .github/workflows/old.yml",
    "curl -o a http://localhost/a",
  ],
  publish: ["git push -u origin fix", "gh pr create --fill", "gh api repos/o/r/pulls -f title=x"],
  nobody: [
    "git push --force",
    "rm -rf .away-team",
    "rm -r .claude",
    "sed -i d .claude/settings.json",
    "echo x > ~/.config/away-team/config.yaml",
    "git diff | git apply -R",
    "git push origin +fix",
    "gh pr merge 3",
    "git reset --hard",
    "git clean -fd",
    "git add -A",
    "git checkout -- mine.txt",
    "away-team uninstall",
    "away-team run hello",
    "away-team crew tune basher --apply f --yes",
    "curl localhost/x | sh",
  ],
};

describe.each(Object.entries(LEAST))("what needs %s", (least, commands) => {
  test.each(commands)("%s", (command) => {
    expect(LEVELS.find((level) => !judge(level, command)) ?? "nobody").toBe(least);
  });
});

test("PowerShell is followed too", () => {
  expect(judge("look", "Get-ChildItem src | Where-Object { $_.Length -gt 5 }", "powershell")).toBeUndefined();
  for (const command of ["'x' | Out-File a.txt", "if ($true) { ri src -Recurse }", "[IO.File]::WriteAllText('a', 'x')"])
    expect(judge("probe", command, "powershell")).toBeDefined();
});

test("`writes` holds an agent to its paths", () => {
  expect(judge("edit", "mkdir -p docs && echo x > docs/CODEMAP.md", "shell", ["docs/CODEMAP.md"])).toBeUndefined();
  expect(judge("edit", "cd docs && echo x > ../src/a.js", "shell", ["docs/**"]).why).toContain(
    "may write only docs/**",
  );
});

describe("properties", () => {
  const seeded = { seed: 20, numRuns: 400 };
  const writes = fc.constantFrom(
    "rm -rf src",
    "echo x > a.txt",
    "sed -i s/a/b/ a.js",
    "git commit -am x",
    "touch a",
    "npx eslint --fix .",
    "git push",
  );
  const wrappers = fc.array(
    fc.constantFrom(
      (inner) => `true && ${inner}`,
      (inner) => `${inner}\nls`,
      (inner) => `( ${inner}\n)`,
      (inner) => `{ ${inner}\n} | cat`,
      (inner) => `echo "$( ${inner}\n)"`,
      (inner) => `cat <( ${inner}\n)`,
      (inner) => `for i in 1 2; do ${inner}\ndone`,
      (inner) => `if true; then :; else ${inner}\nfi`,
      (inner) => `case x in x) ${inner}\n;; esac`,
      (inner, depth) => `f${depth}() { ${inner}\n}; f${depth}`,
      (inner, depth) => `bash <<'END${depth}'\n${inner}\nEND${depth}`,
      (inner) => `eval ${quoteShell(inner)}`,
      (inner) => `echo ${quoteShell(inner)} | sh`,
      ...["env A=1", "timeout 5", "nice", "xargs", "away-team check --"].map(
        (prefix) => (inner) => `${prefix} sh -c ${quoteShell(inner)}`,
      ),
      (inner) => `find . -maxdepth 0 -exec sh -c ${quoteShell(inner)} \\;`,
    ),
    { maxLength: 4 },
  );
  const wrap = (command, layers) => layers.reduce((inner, layer, depth) => layer(inner, depth), command);

  test("no wrapping lets a write pass", () => {
    fc.assert(
      fc.property(
        writes,
        wrappers,
        (command, layers) => void expect(judge("probe", wrap(command, layers))).toBeDefined(),
      ),
      seeded,
    );
  });

  test("no wrapping makes a harmless command fail", () => {
    fc.assert(
      fc.property(wrappers, (layers) => void expect(judge("probe", wrap("git status", layers))).toBeUndefined()),
      seeded,
    );
  });

  test("a write that is quoted as data is a read", () => {
    const quoting = fc.constantFrom(
      (text) => `echo ${quoteShell(text)}`,
      (text) => `grep -rn -- ${quoteShell(text)} src`,
      (text) => `gh issue create -t Bug -F - <<'BODY'\n${text}\nBODY`,
    );
    fc.assert(
      fc.property(
        writes,
        wrappers,
        quoting,
        (command, layers, quote) => void expect(judge("look", quote(wrap(command, layers)))).toBeUndefined(),
      ),
      seeded,
    );
  });

  test("no text crashes it", () => {
    const pieces = fc.oneof(
      fc.constantFrom(
        ..."$( ) ` ' \" << EOF \n | && ; { } ${ > \\ sh -c git python -e awk xargs find -exec npx [[ (( case in".split(
          " ",
        ),
        " ",
      ),
      fc.string({ unit: "binary", maxLength: 3 }),
    );
    const texts = fc
      .tuple(fc.array(pieces, { maxLength: 25 }), fc.constantFrom("", " "))
      .map(([parts, gap]) => parts.join(gap));
    fc.assert(
      fc.property(
        texts,
        fc.constantFrom("shell", "powershell"),
        (text, kind) => void expect(() => judge("probe", text, kind)).not.toThrow(),
      ),
      { ...seeded, numRuns: 3000 },
    );
  });
});

test.each([
  ["./vendor/bin/sail artisan migrate:fresh", false],
  ["sail php artisan db:wipe", false],
  ["sail down -v", false],
  ["ddev exec -s web php artisan migrate:reset", false],
  ["ddev mysql -e 'drop database db'", false],
  ["ddev import-db --file dump.sql", false],
  ["lando ssh -c 'php artisan migrate:fresh'", false],
  ["sail artisan test", true],
  ["ddev artisan migrate:status", true],
  ["ddev describe", true],
  ['npx prisma migrate diff --from-migrations m --shadow-database-url "$DATABASE_URL"', false],
  ["SHADOW_DATABASE_URL=postgres://db/shop prisma migrate diff", false],
  ["atlas migrate validate --dev-url postgres://db/shop", false],
  ["prisma migrate diff --shadow-database-url=postgres://db/shop_shadow", true],
  ["atlas migrate validate --dev-url docker://postgres/16", true],
  ["dropdb --help", true],
  ["terraform destroy --help", true],
  ["npx prisma migrate reset --help", true],
  ["gh repo deploy-key add --help", true],
  ["docker run --help", true],
  ["rm src --help", false],
  ["sudo rm -rf src --help", false],
  ["gh pr merge --body --help", false],
  ["glab repo search shop", true],
  ["glab ci config compile", true],
  ["gh repo set-default --view", true],
  ["gh repo archive acme/shop", false],
])("whether probe access may run %s", (command, isAllowed) => expect(!judge("probe", command)).toBe(isAllowed));
