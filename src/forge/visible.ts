// A forge's page does not show all of a text. What no reader can see must not reach a model.

const CODE = /^ {0,3}(`{3,}|~{3,}).*\n[\s\S]*?(?:^ {0,3}\1[`~]*\s*$|(?![\s\S]))|(?<!`)`[^`\n]+`(?!`)/;
const COMMENT = /<!--[\s\S]*?(?:-->|(?![\s\S]))/;
/** As `[note]: # (text)`. */
const LINK_DEFINITION = /^ {0,3}\[[^\]\n]{1,1000}\]:[ \t]*\S+(?:[ \t]+["'(].*)?$/;
/** A picture's or a link's words for those who cannot see it. */
const DESCRIPTION = /(?<=!\[)[^\]\n]{1,5000}(?=\]\()|(?<=\]\([^\s)]{1,2000}) +"[^"\n]*"(?=\))/;
const ATTRIBUTE = /(?<=<\w[^<>]{0,2000})\s(?:alt|title|aria-[\w-]+|data-[\w-]+)=(?:"[^"]*"|'[^']*')/;

const PARTS = new RegExp(
  `${CODE.source}|(?<hidden>${[COMMENT, LINK_DEFINITION, DESCRIPTION, ATTRIBUTE].map(({ source }) => source).join("|")})`,
  "gm",
);

/** Characters that take no room, but for the joiners that scripts and emoji need. */
const INVISIBLE =
  /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]/gu;

/** A report about such a character keeps a few of them, spelled out. */
const spelledOut = (character: string): string => `<U+${character.codePointAt(0)?.toString(16).toUpperCase()}>`;

export function visibleText(markdown: string): string {
  const shown = markdown
    .replaceAll("\r\n", "\n")
    .replace(PARTS, (match, _fence, hidden?: string) => (hidden ? "" : match));
  const count = shown.match(INVISIBLE)?.length ?? 0;
  return shown.replace(INVISIBLE, count <= 5 ? spelledOut : () => "").trim();
}

/** The pictures and videos that a text shows. */
export const countPictures = (markdown: string): number =>
  markdown.match(/!\[[^\]\n]*\]\(|<(img|video)\b|^https:\/\/\S+\/user-attachments\/assets\//gim)?.length ?? 0;
