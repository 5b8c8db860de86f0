// Loaded before the CLI. It kills the process outright at the step that KILL_AT counts to: just before and just after
// each commit, and just before each file takes its name.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { Database } from "../../../build/store/database.js";

let steps = 0;
function step() {
  if (++steps === Number(process.env.KILL_AT)) process.kill(process.pid, "SIGKILL");
}

const { exec } = Database.prototype;
Database.prototype.exec = function (sql) {
  if (sql === "COMMIT") step();
  exec.call(this, sql);
  if (sql === "COMMIT") step();
};

for (const owner of [fs, fs.promises]) {
  const { rename } = owner;
  owner.rename = (...words) => {
    if (String(words[1]).startsWith(process.env.KILL_IN)) step();
    return rename(...words);
  };
}
syncBuiltinESMExports();
