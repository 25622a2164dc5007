// The shapes of secrets. In each pattern the last group is the secret.

const VENDOR_PREFIXES = `gh[pousr]_ github_pat_ gl(?:pat|dt|rt|ptt|cbt|ft|imt|oas|soat|agent|ffct)- GR1348941 [sr]k_(?:live|test|prod)_ whsec_ sk-(?:ant|proj|svcacct|admin|or)-
  xox[abeprso][-.] xapp- npm_ pypi-AgE rubygems_ CLOJARS_ do[opr]_v1_ GOCSPX- ya29\\. dp\\.(?:pt|st|ct|sa|scim|audit)\\. pul- PMAK- hf_ api_org_ hv[sbr]\\. shp(?:at|ca|pa|ss)_
  sq0(?:atp|csp)- lin_(?:api|oauth)_ gl(?:c|sa)_ sntry[su]_ NR(?:AK|II|JS)- pscale_(?:tkn|pw|oauth)_ dckr_pat_ nfp_ sbp_ sb_secret_ ntn_ figd_ tskey- fo1_ fm[12][ar]?_ ATATT3 ATBB
  xkeysib- shippo_(?:live|test)_ duffel_(?:live|test)_ EZ[AT]K tfp_ rdme_ pnu_ sgp_ pplx- gsk_ xai- r8_ lsv2_ pcsk_ ops_eyJ AGE-SECRET-KEY-1 HRKU- AKCp cmVmd CCIP(?:AT|RJ)_ bkua_
  sq[upa]_ dt0c01\\. FLWSECK[-_] p8e- fio-u- tk-us- sha256~ ico- LTAI ABSK SG\\. sl\\.[a-zA-Z]`;

/** Known wherever they stand. A token with a vendor's prefix must also look random, which a name does not. */
export const SHAPES = [
  new RegExp(
    `(?<![\\w-])((?:${VENDOR_PREFIXES.split(/\s+/).join("|")})(?=[\\w.=+/-]{0,200}?(?:\\d|[a-z][A-Z]{2}))[\\w-]{8,}[\\w.=+/-]{11,}[\\w=])`,
    "dg",
  ),
  /\b((?:gh[pousr]_|glpat-)[\w-]{20,}|AIza[\w-]{35}|A[KS]IA[A-Z\d]{16}|\d{8,12}:AA[\w-]{30,}|sk-[A-Za-z\d]{32,}|(?:SK|key-|dapi)[\da-f]{32}\b|[\da-f]{32}-us\d{1,2}\b)/dg,
  /\b(pat[A-Za-z\d]{14}\.[\da-f]{64}|\w{14}\.atlasv1\.[\w=-]{60,}|[\w~.]{3}\dQ~[\w~.-]{31,34}|[MN][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}\b)/dg,
  /(?<=\/bot)(\d{8,12}:AA[\w-]{30,})/dg,
  /\b(eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,2000})/dg,
  /(?:hooks\.slack\.com\/\w+|discord(?:app)?\.com\/api\/webhooks|webhook\.office\.com\/\w+)\/([\w/@-]{20,})/dg,
  /[?&](?:key|code|auth|sig|signature)=((?=[\w-]{0,200}?\d)[\w%.~+/-]{16,})/dgi,
  /:\/\/[^\s/:@]{0,200}:((?![$<{%])[^\s/"']{1,500})@/dg,
  /\b(?:Bearer|Basic|authorization: *token) +((?=[\w.~+/-]{0,200}?(?:\d|[a-z][A-Z]))[\w.~+/-]{16,}=*)/dgi,
];

const PASSWORD = "pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass)|secret";
const KEY = "token|(?:api|access|private|account|secret|auth|signing|encryption|license)[_.-]?key|credentials?";
const LABEL = `(?:${PASSWORD}|${KEY})`;
const KEYWORD = String.raw`(?:true|false|null|none|nil|undefined|str(?:ing)?|required|optional|missing|invalid|expired|enabled|disabled)\b`;
/** A value that is no placeholder, and no name that code or a schema would put there. */
const LITERAL = String.raw`(?![$<[{%*&!|>/~]|[a-z_.]{0,40}${LABEL}[a-z_]{0,40}(?![^\s"',;)[])|${KEYWORD}|(?:self|this|os|process|settings|config|env|args|var)\.)`;

/** In source code only a quoted value counts, and only one that looks random. */
export const IN_CODE = [
  new RegExp(
    String.raw`${LABEL}["']? ?(?::=|[:=]>?) ?(["'])((?![$<[{%])(?=[^"'\s]*\d)(?=[^"'\s]*[a-z])[^"'\\\s]{8,200})\1`,
    "dgi",
  ),
];

/** A parser's token is a word, or a chain of names. */
const PARSER_TOKEN = String.raw`(?!token["']? ?[:=] ?["']?[a-z_]{1,15}(?:\.[a-z_]{1,15}){0,5}(?![^\s"',;)]))`;

/** In logs and settings. */
export const LABELLED = [
  new RegExp(
    String.raw`${PARSER_TOKEN}(?<!\? ["'])${LABEL}\\?["']? ?[:=] ?\\?(["'])((?![$<[{%])[^"'\\\n]{6,200})\\?\1`,
    "dgi",
  ),
  /(?:--(?:password|token|secret|api-key) +|;\s?pwd=|<(?:password|secret|token|api-?key)>|\bsshpass -p ?|\bmysql\w* [^\n]{0,200}? -p|\bmachine \S+\s+login \S+\s+password )((?![$<[{%-])[^\s"'<;]{6,})/dgi,
  /\b(?:curl|http|wget)\b(?:[^\n]|\\\n){0,500}? (?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{0,100}:((?!\$)[^\s"']+)/dg,
  /\bcookie: *([^\s=]{1,100}=[^\r\n"']{8,4000})/dgi,
  new RegExp(
    String.raw`(?:${LABEL}|\bsig(?==\S{16}))(?:=|: (?=\S*\d))(${LITERAL}[^\s"'&,;()]{6,})(?![^\s"'&,;)])`,
    "dgi",
  ),
  // A line of INI, YAML or a properties file.
  new RegExp(
    String.raw`(?:${PASSWORD}|${PARSER_TOKEN}(?:${KEY})(?=[ \t]*[:=][ \t]*(?:\S{16}|\S*\d)))(?<=^[ \t-]{0,40}[\w.-]{0,80})[ \t]*[:=][ \t]*(${LITERAL}[^\s"'(]{3,}[^\s"'(,;:{])[ \t]*(?: [#;].*)?\r?$`,
    "dgim",
  ),
  new RegExp(String.raw`\$\{[\w.-]{0,80}${LABEL}\w{0,40}:[-=]?((?![$?+-])[^\s}]{6,})\}`, "dgi"),
  new RegExp(String.raw`${LABEL}["']?[ \t]*[:=][ \t]*["']?\$\{[\w.-]{1,80}:[-=]?((?![$?+-])[^\s}]{6,})\}`, "dgi"),
  new RegExp(String.raw`\bname: *\w{0,80}${LABEL}\s{1,80}value: *["']?((?![$<{])[^\s"']{4,})`, "dgi"),
];

/** Names such as `sha256`, `base64url` and `user_id2` are words with one number; a secret mixes more than that. */
const MIXED = String.raw`(?=\S{0,200}?\d[a-z]+\d|\S{0,200}?\d\S{0,200}?[!@#%^&]|[a-z]{4,200}\d{2,}(?![\w-]))`;
const TICK = "`";
const UNSPEAKABLE = String.raw`(?![$<[{%/~.])${MIXED}[^\s"'${TICK},;]{6,200}[^\s"'${TICK},;.)*]`;
const SPOKEN_LABEL = "pass(?:word|phrase|code)|secret|token|key|credentials?|\\bpin";

/** In sentences, where a secret follows its name after `is`, a colon or an equals sign, through any Markdown. */
export const IN_PROSE = [
  new RegExp(
    String.raw`(?:${SPOKEN_LABEL})[*_${TICK}]{0,3}(?: (?:for|of|to|on|in)(?: [\w.-]{1,30}){1,3}?)?(?: ?[:=]| is now| is| was)[*_]{0,3}:? +[*_"'${TICK}]{0,3}(${UNSPEAKABLE})`,
    "dgi",
  ),
];

/** Where the values of a Kubernetes Secret lie, in YAML or JSON. Its data may come before its kind. */
export function* secretData(text: string): Generator<readonly [number, number]> {
  if (!/kind"?: ?"?Secret\b/.test(text)) return;
  for (const { 0: object, index: from } of text.matchAll(/[\s\S]+?(?=^---|^[ -]*"?apiVersion"?:|(?![\s\S]))/gm)) {
    if (!/kind"?: ?"?Secret\b/.test(object)) continue;
    for (const block of object.matchAll(
      /^( *)(?:data|stringData):\r?\n((?:\1 +.*\r?\n?)+)|"(?:data|stringData)": ?\{([^}]*)/dgm,
    )) {
      const [start = 0] = block.indices?.[2] ?? block.indices?.[3] ?? [];
      const values = block[2]
        ? /^ +(?:[\w.-]+: +(?![|>])|(?![\w.-]+:(?: |\r?$)))(\S.*?)\r?$/dgm
        : /": ?"((?:[^"\\]|\\.)+)"/dg;
      for (const value of (block[2] ?? block[3] ?? "").matchAll(values)) {
        const [begin = 0, end = 0] = value.indices?.[1] ?? [];
        yield [from + start + begin, from + start + end];
      }
    }
  }
}
