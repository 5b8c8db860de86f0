import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";

/** Debian keeps the server's programs off the PATH. */
function programsFolder() {
  try {
    return readdirSync("/usr/lib/postgresql")
      .map((version) => `/usr/lib/postgresql/${version}/bin`)
      .join(":");
  } catch {
    return "";
  }
}

/** A real PostgreSQL on a socket of its own, for the length of one test. Returns a way to run `psql` on it. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "sweepgate-pg-"));
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const env = { PATH: `${process.env.PATH}:${programsFolder()}`, LC_ALL: "C" };
  const options = { ...user, cwd: folder, env };
  await execa("initdb", ["--pgdata", "data", "--username", "test", "--encoding", "UTF8", "--no-sync"], options);
  const server = execa("postgres", ["-D", "data", "-F", "-h", "", "-k", folder, "-p", "5432"], {
    ...options,
    reject: false,
  });
  onTestFinished(async () => {
    server.kill("SIGINT");
    await server;
    rmSync(folder, { recursive: true });
  });
  const connection = ["--no-psqlrc", "--host", folder, "--port", "5432", "--username", "test", "--dbname", "postgres"];
  const psql = async (words, cwd = folder) =>
    (
      await execa("psql", [...connection, "--quiet", "--set", "ON_ERROR_STOP=1", ...words], {
        cwd,
        env: { ...env, PGCLIENTENCODING: "UTF8" },
      })
    ).stdout;
  await expect.poll(() => psql(["-Atc", "SELECT 1"])).toBe("1");
  return psql;
}
