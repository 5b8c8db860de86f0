import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { UserError } from "../core/model/errors.ts";
import { explainFullDisk } from "./disk.ts";

type Parameter = string | number | null | Uint8Array;
type Statement = ReturnType<DatabaseSyncInstance["prepare"]>;

const busyMs = 30_000;
const sqliteBusy = 5;

/** Another process held the write lock for too long. Trying again can help. */
export class BusyError extends UserError {}

/** One SQLite file that several processes may use at once. Text is cut at a NUL, so scraped text goes in as JSON. */
export class Database {
  readonly connection: DatabaseSyncInstance;
  readonly #path: string;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string) {
    this.#path = path;
    this.connection = new DatabaseSync(path, { timeout: busyMs });
  }

  exec(sql: string): void {
    this.#explaining(() => this.connection.exec(sql));
  }

  run(sql: string, ...parameters: Parameter[]): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.#explaining(() => this.#prepare(sql).run(...parameters));
    return { changes: Number(changes), id: Number(lastInsertRowid) };
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.#prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  /** A row at a time. The driver's iterator lets its statement be collected as garbage, so ours is a kept one. */
  iterate<Row>(sql: string, ...parameters: Parameter[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** All or nothing. It takes the write lock first, since a read that turns into a write fails under contention. */
  transaction<T>(work: () => T): T {
    if (this.connection.isTransaction) return work();
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.connection.isTransaction) this.connection.exec("ROLLBACK");
      throw error;
    }
  }

  format(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  /** Brings the file up to the last of `migrations`, whose first entry makes format 1 from nothing. */
  migrate(migrations: readonly string[], beforeUpgrade?: (format: number) => void): void {
    if (this.format() === migrations.length) return;
    this.transaction(() => {
      if (this.format() > migrations.length) {
        throw new UserError(
          `The store has format ${this.format()}, and this Sweepgate reads up to ${migrations.length}. ` +
            "Nothing was changed. Upgrade Sweepgate.",
        );
      }
      if (this.format() > 0 && this.format() < migrations.length) beforeUpgrade?.(this.format());
      for (const migration of migrations.slice(this.format())) this.exec(migration);
      this.connection.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  close(): void {
    this.connection.close();
  }

  #explaining<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      if ((Object(error).errcode & 0xff) !== sqliteBusy) throw explainFullDisk(error, this.#path);
      throw new BusyError(`Another process has ${this.#path} locked. Nothing is damaged. Let it finish, and rerun.`);
    }
  }

  #prepare(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
