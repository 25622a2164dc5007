import type { Call, Rule } from "../call";
import { changesData, destroysData } from "../code/sql";
import { does, type Table, tool } from "./rules";
import { changeData, runTask } from "./scripts";

function sqlite(call: Call): void {
  call.does("run");
  const options = call.options({ whole: true, valued: "-cmd -separator -init -nullvalue -c" });
  const [database = ":memory:", ...statements] = options.operands;
  const script = [...options.values("-cmd -c"), ...statements, call.stdin ?? ""].join(";\n");
  for (const [, file] of script.matchAll(/^\.(?:output|once|backup|save)\s+['"]?([^\s;'"]+)/gm))
    if (file !== "stdout") call.write(file);
  const changes = changesData(script) || /^\.(import|restore|read)\b/m.test(script);
  if (changes && database !== ":memory:" && !options.has("-readonly --readonly"))
    call.write(database, destroysData(script) ? "remove" : "file");
}

const client =
  (statement: string): Rule =>
  (call) => {
    const options = call.options(`${statement} -o --output -U -u -d -h -f --file`);
    const files = options.values("-f --file").map((file) => call.site.analysis.contents.get(call.path(file)) ?? "");
    const sql = [...options.values(statement), ...files, call.stdin ?? ""].join(";");
    call.write(options.values("-o --output"));
    if (changesData(sql)) changeData(call, destroysData(sql));
    else call.does("run");
  };

/** A client whose commands are words or methods. */
const judgedBy =
  (destroys: RegExp, changes: RegExp, valued = ""): Rule =>
  (call) => {
    const options = call.options(valued);
    const text = `${valued ? options.operands.join(" ") : call.args.join(" ")}\n${call.stdin ?? ""}`;
    if (destroys.test(text) || changes.test(text)) changeData(call, destroys.test(text));
    else call.does("run");
  };

const REHEARSAL = "--shadow-database-url --dev-url";
const THROWAWAY = /shadow|(^|[_:=/-])(test|tmp|temp|scratch)($|[_:/.?])|^docker(\+\w+)?:|memory/i;

/** A migration tool. Its words, joined, read as a task's name: `db:migrate:undo`. */
const migrator: Rule = (call) => {
  // These tools empty the database that they are given to rehearse in.
  const rehearsal = [...call.options(REHEARSAL).values(REHEARSAL), call.site.variables?.SHADOW_DATABASE_URL ?? []];
  if (rehearsal.flat().some((address) => !THROWAWAY.test(address))) return call.does("destroy");
  const words = call.options({
    valued: "-c --config -d -x -dir -path -database --app --url -u --env --schema",
    whole: true,
  }).operands;
  runTask(call, ["db", ...words.filter((word) => /^[\w:-]+$/.test(word)).slice(0, 4)].join(":"), call.args);
};

export const DATABASES: Table = {
  "sqlite3 duckdb": sqlite,
  "psql pgcli usql": client("-c --command"),
  "mysql mariadb mycli sqlcmd cqlsh cockroach sqlplus": client("-e --execute -Q -q"),
  "clickhouse-client clickhouse snowsql": client("-q --query"),
  "pg_dump pg_dumpall mysqldump": tool({ outputs: "-f --file -r --result-file" }),
  "mongodump mongoexport": tool({ outputs: "-o --out --archive" }),
  "dropdb dropuser pg_dropcluster pg_resetwal": (call) => changeData(call, true),
  createdb: does("system"),
  "pg_restore mongorestore mongoimport": (call) =>
    call.has("-l --list") ? call.does("run") : changeData(call, call.has(/^(-c|--clean|--drop)$/)),
  "mysqladmin mariadb-admin": judgedBy(/\bdrop\b/, /\b(create|shutdown|password)\b/),
  "redis-cli valkey-cli keydb-cli": judgedBy(
    /^(flush(all|db)|del|unlink)\b/im,
    /^([hm]?set|hdel|[lr]push|[lrs]pop|[sz]add|[sz]rem|incr|decr|expire|rename|shutdown|config set)/im,
    "-h -p -n -a -u --pattern --user",
  ),
  "mongo mongosh": judgedBy(/\.(drop(?!Index)|delete|remove)\w*\(/, /\.(insert|update|replace|create|drop)\w*\(/),
  "etcdctl rabbitmqctl rabbitmqadmin kafka-topics kafka-topics.sh influx cypher-shell": judgedBy(
    /\b(del|delete|purge|reset|force_reset|drop)(\b|_)/i,
    /\b(put|create|declare|write)\b/i,
  ),
  "prisma alembic knex sequelize sequelize-cli typeorm typeorm-ts-node-commonjs mikro-orm drizzle-kit flyway liquibase goose migrate dbmate diesel sqlx sea-orm-cli atlas phinx aerich":
    migrator,
};
