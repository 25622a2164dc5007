const LITERAL_OR_COMMENT = /'(?:[^']|'')*'|"[^"]*"|--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const CHANGE =
  /(?:^|[;()])\s*(?:explain\s+analyze\s+)?(?:insert|update|delete|replace\s+into|merge|upsert|create(?!\s+temp)|drop|alter|truncate|grant|revoke|vacuum|reindex|pragma\s+\w+\s*=)/i;

/** Whether any statement of this SQL changes data or schema. */
export const changesData = (sql: string): boolean =>
  new RegExp(`${CHANGE.source}(?!\\w)`, "i").test(sql.replace(LITERAL_OR_COMMENT, "").replace(/\s+/g, " "));

const LOSS =
  /(?:^|[;()])\s*(?:drop (?!(?:index|view|function|trigger|temp\w*)\b)|truncate |delete |alter table [^;]* drop (?!constraint|default|not null)|update (?![^;]*\bwhere\b))/i;

/** Whether any statement throws rows or tables away. */
export const destroysData = (sql: string): boolean =>
  LOSS.test(`${sql.replace(LITERAL_OR_COMMENT, (part) => (/^['"]/.test(part) ? " x " : " ")).replace(/\s+/g, " ")} `);
