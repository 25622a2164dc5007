const LITERAL_OR_COMMENT = /'(?:[^']|'')*'|"[^"]*"|--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const CHANGE =
  /(?:^|[;()])\s*(?:explain\s+analyze\s+)?(?:insert|update|delete|replace\s+into|merge|upsert|create(?!\s+temp)|drop|alter|truncate|grant|revoke|vacuum|reindex|pragma\s+\w+\s*=)/i;

/** Whether any statement of this SQL changes data or schema. */
export const changesData = (sql: string): boolean =>
  new RegExp(`${CHANGE.source}(?!\\w)`, "i").test(sql.replace(LITERAL_OR_COMMENT, "").replace(/\s+/g, " "));
