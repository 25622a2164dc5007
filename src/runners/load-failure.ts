import { anyOf } from "../core/quote";

/** How each language says that code did not build or load. */
const LOAD_FAILURES = [
  // Python
  /ModuleNotFoundError|ImportError|No module named|can't open file|fixture '\w+' not found/,
  // JavaScript and TypeScript
  /Cannot find (module|package)|MODULE_NOT_FOUND|Failed to (resolve import|load url)/,
  /does not provide an export named|Export named .* not found|error TS\d+/,
  /Missing script|Script not found|ERR_PNPM_NO_SCRIPT|Couldn't find a script/,
  // Ruby and PHP
  /syntax error, unexpected|syntax errors? found|PHP Parse error|cannot load such file|Don't know how to build task|Could not open input file/,
  /Bundler::(GemNotFound|GitError|RubyVersionMismatch)|Could not find gem '|Run `bundle install`/,
  // The JVM and .NET
  /ClassNotFoundException|NoClassDefFoundError|Could not resolve dependencies/,
  /COMPILATION ERROR|Compilation failed|cannot find symbol|error CS\d+/,
  // Go and Rust
  /no required module provides|\[(build|setup) failed\]|could not compile/,
  // C and C++
  /undefined reference to|Undefined symbols|ld returned \d|unresolved external symbol/,
  /^\S+:\d+:\d+: (fatal )?error:|No rule to make target|CMake Error/,
  // A shell
  /(command|: \d+: \S+:) not found/,
];

export const LOAD_FAILURE = anyOf(LOAD_FAILURES);
