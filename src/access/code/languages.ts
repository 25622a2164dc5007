/** What a call in inline code does with its arguments. */
export type Sink =
  | "writes-first"
  | "writes-second"
  | "writes-both"
  | "writes-receiver"
  | "removes-first"
  | "opens"
  | "opens-receiver"
  | "opens-perl"
  | "connects"
  | "spawns"
  | "changes-folder";

export interface Language {
  /** Matches strings and comments. */
  tokens: RegExp;
  /** Whether a string in backticks is a shell command. */
  backticks?: boolean;
  /** Each pattern ends where the call's arguments begin. */
  sinks: [pattern: RegExp, sink: Sink][];
}

export const PYTHON: Language = {
  tokens: /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g,
  sinks: [
    [/(?:(?<![\w.])open|\b(?:io|os|codecs|gzip|bz2|lzma|tarfile|shelve)\.open|\bZipFile|\bh5py\.File)(?=\()/g, "opens"],
    [/\.open(?=\((?:mode=)?§)/g, "opens-receiver"],
    [
      /(?:(?:\bos|\bshutil|__import__\(§\d+§\))\.(?:remove|unlink|rmdir|removedirs|rmtree)|(?<![\w.])(?:rmtree|unlink|remove))(?=\()/g,
      "removes-first",
    ],
    [
      /(?:\bos\.(?:mkdir|makedirs|chmod|chown|truncate|utime|mkfifo)|(?<![\w.])makedirs|\bshutil\.make_archive)(?=\()/g,
      "writes-first",
    ],
    [/\b(?:os\.(?:rename|renames|replace)|shutil\.move)(?=\()/g, "writes-both"],
    [
      /(?:\bshutil\.(?:copy\w*|unpack_archive)|\bos\.(?:symlink|link)|\burlretrieve|\b(?:torch\.save|joblib\.dump))(?=\()/g,
      "writes-second",
    ],
    [
      /(?<!\bos)\.(?:write_text|write_bytes|touch|mkdir|unlink|rmdir|chmod|symlink_to)(?=\()|(?<=Path\(§\d+§\))\.(?:rename|replace)(?=\()/g,
      "writes-receiver",
    ],
    [
      /(?:\.(?:to_(?:csv|json|excel|parquet|pickle|feather|hdf|netcdf)|savefig|extractall|writeto)|\.(?:save|write)(?=\(§\d+§\))(?<=(?:img|image|im|tree|wb|doc)\.\w+))(?=\((?!\)|\s*(?!path|fname)\w+=))/g,
      "writes-first",
    ],
    [/\b(?:(?:np|numpy)\.save\w*|FileHandler)(?=\((?!\)|\s*(?!path|fname)\w+=))/g, "writes-first"],
    [/\bfileinput\.(?:input|FileInput)(?=\([^\n]{0,200}inplace=(?:True|1))/g, "writes-first"],
    [/\bsqlite3\.connect(?=\()/g, "connects"],
    [
      /(?:(?:\bos|__import__\(§\d+§\))\.(?:system|popen)|\b(?:subprocess|sp)\.(?:run|call|getoutput)|\b(?:check_call|check_output|Popen))(?=\()/g,
      "spawns",
    ],
    [/\bos\.chdir(?=\()/g, "changes-folder"],
  ],
};

export const JAVASCRIPT: Language = {
  tokens:
    /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|\/\/.*|\/\*[\s\S]*?\*\/|(?<=[(,=:] ?)\/(?:\\.|[^/\\\n])+\//g,
  sinks: [
    [
      /\b(?:(?:writeFile|appendFile|mkdir|mkdtemp|truncate|chmod|chown|utimes|writeTextFile|outputFile|writeJson|ensureDir)(?:Sync)?|createWriteStream|Bun\.write)(?=\()/g,
      "writes-first",
    ],
    [/\b(?:(?:rm|rmdir|unlink|Deno\.remove)(?:Sync)?|removeSync)(?=\()/g, "removes-first"],
    [/\b(?:rename(?:Sync)?|moveSync)(?=\()/g, "writes-both"],
    [/\b(?:(?:copyFile|cp|symlink)(?:Sync)?|linkSync|copySync)(?=\()/g, "writes-second"],
    [/\b(?:openSync|(?:fs|promises)\.open)(?=\()/g, "opens"],
    [
      /(?:\b(?:execSync|execFile(?:Sync)?|spawn(?:Sync)?)|(?:(?<![\w.])|\b(?:cp|child_process)\.|require\(§\d+§\)\.)exec)(?=\()|\$(?=`§)/g,
      "spawns",
    ],
    [/\bprocess\.chdir(?=\()/g, "changes-folder"],
  ],
};

const SCRIPT_TOKENS =
  /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?<=^|\s)#.*|\b(?:s|tr|y)\/(?:\\.|[^/\\\n])*\/(?:\\.|[^/\\\n])*\/|(?<=(?:^|[(~,]|\b(?:if|unless|and|or)) ?)\/(?:\\.|[^/\\\n])+\//gm;

export const RUBY: Language = {
  tokens: SCRIPT_TOKENS,
  backticks: true,
  sinks: [
    [
      /\b(?:(?:File|IO)\.(?:write|binwrite|truncate)|Dir\.mkdir|FileUtils\.(?:mkdir\w*|touch|makedirs))\b/g,
      "writes-first",
    ],
    [/\b(?:File\.(?:delete|unlink)|Dir\.(?:rmdir|delete)|FileUtils\.(?:rm\w*|remove\w*))\b/g, "removes-first"],
    [/\b(?:File\.rename|FileUtils\.(?:mv|move))\b/g, "writes-both"],
    [/\b(?:File\.(?:symlink|link|chmod)|FileUtils\.(?:cp\w*|copy\w*|ln\w*|chmod\w*|install))\b/g, "writes-second"],
    [/(?:\b(?:File|CSV)\.(?:open|new)|(?<![\w.])open)\b/g, "opens"],
    [/(?<=Pathname(?:\.new)?\(§\d+§\))\.(?:write|delete|mkpath|rmtree)\b/g, "writes-receiver"],
    [/(?:(?<![\w.])(?:system|exec|spawn)|\bIO\.popen|\bOpen3\.\w+)\b/g, "spawns"],
    [/\bDir\.chdir\b/g, "changes-folder"],
  ],
};

export const PERL: Language = {
  tokens: SCRIPT_TOKENS,
  backticks: true,
  sinks: [
    [/(?<![\w$@%{])open\b/g, "opens-perl"],
    [/(?<![\w$@%{])(?:unlink|rmdir|rmtree|remove_tree)\b/g, "removes-first"],
    [/(?<![\w$@%{])(?:mkdir|make_path|mkpath|truncate|write_file)\b/g, "writes-first"],
    [/(?<![\w$@%{])(?:rename|move)\b/g, "writes-both"],
    [/(?<![\w$@%{])(?:copy|symlink|link|chmod)\b/g, "writes-second"],
    [/(?<![\w$@%{])(?:system|exec)\b/g, "spawns"],
    [/(?<![\w$@%{])chdir\b/g, "changes-folder"],
  ],
};

export const PHP: Language = {
  tokens: /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\/\/.*|\/\*[\s\S]*?\*\//g,
  backticks: true,
  sinks: [
    [/\b(?:file_put_contents|mkdir|touch|chmod)(?=\()/g, "writes-first"],
    [/\b(?:unlink|rmdir)(?=\()/g, "removes-first"],
    [/\brename(?=\()/g, "writes-both"],
    [/\b(?:copy|symlink)(?=\()/g, "writes-second"],
    [/\bfopen(?=\()/g, "opens"],
    [/(?<![\w>])(?:system|exec|shell_exec|passthru)(?=\()/g, "spawns"],
  ],
};
