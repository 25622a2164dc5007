import { unlessUserError } from "../core/errors";
import { parseToml } from "../core/json-file";
import type { Fields } from "../core/values";
import { fieldsOf, isFields, listOf, textOf } from "../core/values";
import type { Command } from "../runners/command";
import { commandAt } from "../runners/command";
import type { Project } from "../runners/project";
import { commandsIn } from "./shell";

// tox makes environments of its own, over the network. So only its commands are taken, to run in the project's.

const FILLED: Record<string, string> = {
  envpython: "python",
  env_python: "python",
  toxinidir: ".",
  tox_root: ".",
  "/": "/",
};

/** A line with tox's substitutions. What is left unknown stays in braces. */
const filled = (line: string): string =>
  line
    .replace(/\{posargs:?([^{}]*)\}|\[\]/g, (_all, usual = "") => usual)
    .replace(/\{([\w/]+)\}/g, (all, name) => FILLED[name] ?? all);

/** A flag that names one of tox's own folders means nothing without tox. */
const withoutItsFolders = (command: Command): Command => ({
  ...command,
  argv: command.argv.filter((word) => !/^-.*\{env_?\w+dir\}/.test(word)),
});

function fromIni(text: string, start: Command): Map<string, Command[]> {
  const sections = text
    .replaceAll("\r", "")
    .replace(/\\\n\s*/g, " ")
    .split(/^(?=\[)/m);
  return new Map(
    sections.flatMap((section) => {
      const name = /^\[testenv:?(.*)\]/.exec(section)?.[1];
      const lines = /^commands *=(.*(?:\n[ \t#].*)*)/m.exec(section)?.[1]?.split("\n") ?? [];
      // A line that starts with a factor, such as `py39:`, is only for some environments.
      const forAll = lines.map((line) => line.trim()).filter((line) => !/^([\w!,{}.-]+: |#)/.test(line));
      return name === undefined ? [] : [[name, forAll.flatMap((line) => commandsIn(filled(line), start))]];
    }),
  );
}

function fromToml(tox: Fields, start: Command): Map<string, Command[]> {
  const wordsOf = (word: unknown): string[] =>
    isFields(word) ? listOf(word.default).map(String) : [filled(String(word))];
  const commandsOf = (environment: unknown): Command[] =>
    listOf(fieldsOf(environment).commands).map((argv) => ({
      ...start,
      argv: listOf(argv).flatMap(wordsOf).filter(Boolean),
    }));
  const named = Object.entries(fieldsOf(tox.env)).map(([name, each]) => [name, commandsOf(each)] as const);
  return new Map([["", commandsOf(tox.env_run_base)], ...named]);
}

function readTomlText(text: string): Fields {
  return unlessUserError(() => parseToml(text, "")) ?? {};
}

/** The commands of each of a project's tox environments. The usual one has an empty name. */
export function toxEnvironments({ read, folder }: Project): Map<string, Command[]> {
  const start = commandAt(folder, []);
  const toml = read("tox.toml")
    ? readTomlText(read("tox.toml"))
    : fieldsOf(fieldsOf(readTomlText(read("pyproject.toml")).tool).tox);
  const ini = read("tox.ini") || textOf(toml.legacy_tox_ini);
  const environments = ini ? fromIni(ini, start) : fromToml(toml, start);
  return new Map([...environments].map(([name, commands]) => [name, commands.map(withoutItsFolders)]));
}
