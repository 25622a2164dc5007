import manifest from "../package.json";
import { jsonText } from "../src/core/json-file";
import { archiveName, type Platform } from "../src/release/platforms";

export interface Release {
  /** Where the archives are. */
  folder: string;
  homepage: string;
  sums: Map<Platform, string>;
}

const SUMMARY = "Crews of specialist agents for Claude Code, Copilot CLI and Codex CLI";

const rubyString = (text: string): string => JSON.stringify(text).replaceAll("#", "\\#");

export function homebrewFormula({ folder, homepage, sums }: Release): string {
  const cpu = (block: string, platform: Platform): string =>
    sums.has(platform)
      ? `    ${block} do\n      url ${rubyString(`${folder}/${archiveName(platform)}`)}\n      sha256 "${sums.get(platform)}"\n    end\n`
      : "";
  const system = (block: string, os: "darwin" | "linux"): string =>
    `  ${block} do\n${cpu("on_arm", `${os}-arm64`)}${cpu("on_intel", `${os}-x64`)}  end\n`;
  return `class AwayTeam < Formula
  desc "${SUMMARY}"
  homepage ${rubyString(homepage)}
  version "${manifest.version}"
  license "MIT"

${system("on_macos", "darwin")}
${system("on_linux", "linux")}
  def install
    bin.install "away-team"
    generate_completions_from_executable(bin/"away-team", "completions")
  end

  def caveats
    "Run \`away-team install\` once, and \`away-team update\` after each upgrade."
  end

  test do
    assert_equal version.to_s, shell_output("#{bin}/away-team --version").strip
  end
end
`;
}

export function scoopManifest({ folder, homepage, sums }: Release): string {
  const entry = (platform: Platform): object | undefined =>
    sums.has(platform) ? { url: `${folder}/${archiveName(platform)}`, hash: sums.get(platform) } : undefined;
  return jsonText({
    version: manifest.version,
    description: SUMMARY,
    homepage,
    license: "MIT",
    architecture: { "64bit": entry("windows-x64"), arm64: entry("windows-arm64") },
    bin: "away-team.exe",
    notes: "Run 'away-team install' once, and 'away-team update' after each upgrade.",
  });
}
