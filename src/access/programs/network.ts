import type { Call } from "../call";
import { UNKNOWN } from "../effects";
import { onServer } from "./containers";
import { remote, type Table, writesTo } from "./rules";
import { changeData } from "./scripts";

const LOOPBACK =
  /^(\w+:\/\/)?([^/@]*@)?(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|[\w.-]+\.localhost)(:|\/|$)|^:\d*(\/|$)/i;

/** Any request to a server on this machine is part of reproducing a bug; elsewhere, only one that reads is. */
export function request(call: Call, method: string, urls: string[]): void {
  call.does("run");
  const isLocal = urls.length > 0 && urls.every((url) => LOOPBACK.test(url));
  // These ports are Elasticsearch's, CouchDB's and Qdrant's, where one request drops a database.
  if (isLocal && /^DELETE$/i.test(method) && urls.some((url) => /:(9200|5984|6333)\//.test(url)))
    changeData(call, true);
  if (!isLocal && !/^(GET|HEAD|OPTIONS)$/i.test(method)) call.with(method.toUpperCase()).does("remote");
}

const CURL_BODY = "-d --data --data-raw --data-binary --data-urlencode --data-ascii --json -F --form -T --upload-file";
const CURL_FILES = "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save";
const CURL_OTHER =
  "-X --request -o --output --output-dir --url -H --header -u --user -A --user-agent -b --cookie -e -w --write-out -m --max-time --connect-timeout --retry --retry-delay -x --proxy -K -r -C -E --cacert --cert --key --resolve --unix-socket";

function curl(call: Call): void {
  const options = call.options(`${CURL_BODY} ${CURL_FILES} ${CURL_OTHER}`);
  const sends = options.has(CURL_BODY) && !options.has("-G --get");
  request(call, options.value("-X --request") ?? (sends ? "POST" : "GET"), [
    ...options.operands,
    ...options.values("--url"),
  ]);
  call.write(options.values(CURL_FILES));
  const saving = call.in(options.value("--output-dir"));
  saving.with("-o").write(options.values("-o --output"));
  if (options.has("-O --remote-name --remote-name-all")) saving.with("-O").write(`./${UNKNOWN}`);
}

function wget(call: Call): void {
  const body = "--post-data --post-file";
  const options = call.options(`${body} -O --output-document -P --directory-prefix -o -a --method --header -t -T -U`);
  request(call, options.value("--method") ?? (options.has(body) ? "POST" : "GET"), options.operands);
  call.write(options.values("-o -a"));
  if (options.has("--spider --version --help")) return;
  call.write(options.value("-O --output-document") ?? `${options.value("-P --directory-prefix") ?? "."}/${UNKNOWN}`);
}

function httpie(call: Call): void {
  const options = call.options("-o --output -a --auth");
  const [first = "", ...rest] = options.operands;
  const isMethod = /^[A-Z]+$/.test(first);
  const implied = rest.some((item) => /^[^=]+=(?!=)/.test(item)) ? "POST" : "GET";
  request(call, isMethod ? first : implied, [isMethod ? (rest[0] ?? "") : first]);
  call.write(options.value("-o --output") ?? (options.has("-d --download") ? "." : undefined));
}

function ssh(call: Call): void {
  const options = call.options({ valued: "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W", ordered: true });
  const script = options.operands.slice(1).join(" ") || call.stdin;
  if (script) onServer(call, () => call.shell(script));
  else call.does(options.has("-T -V -G -N") ? "run" : "remote");
}

export const NETWORK: Table = {
  curl,
  wget,
  "http https xh": httpie,
  aria2c: writesTo("-d --dir", "."),
  ssh,
  sftp: remote,
};
