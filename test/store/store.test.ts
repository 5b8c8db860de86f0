import { expect, test } from "vitest";
import { dismissedSweeps } from "../../src/store/actions.ts";
import { createToken } from "../../src/store/daemon-files.ts";
import { Database } from "../../src/store/database.ts";
import { acceptCapture, currentFlips, listReadings, saveReading } from "../../src/store/readings.ts";
import { migrations } from "../../src/store/schema/migrations.ts";
import { saveCapture } from "../../src/store/snapshots.ts";
import { openStore } from "../../src/store/store.ts";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { configWith } from "../support/project.ts";

test("migrations run once, in order, and all or not at all", () => {
  const db = new Database(new Folder().at("db"));
  const first = "CREATE TABLE t (n); INSERT INTO t VALUES (1)";
  db.migrate([first]);
  expect(() => db.migrate([first, "UPDATE t SET n = n + 1", "no SQL"])).toThrow();
  db.migrate([first, "UPDATE t SET n = n * 10"]);
  expect(db.all("SELECT n, (SELECT * FROM pragma_user_version) AS format FROM t")).toEqual([{ n: 10, format: 2 }]);
});

test("a store from a later release is refused, and left as it is", () => {
  const { path } = new Folder();
  openStore(path).db.migrate([...migrations, "CREATE TABLE later (n)"]);
  expect(() => openStore(path)).toThrow(`reads up to ${migrations.length}. Nothing was changed. Upgrade`);
});

test.each([
  ["a new folder", {}, []],
  ["a folder that was there", { "snapshots/page.html": "" }, ["snapshots/page.html"]],
])("git ignores a store in %s, and only the store", (_, files, tracked) => {
  const folder = new Folder(files);
  const store = openStore(folder.at("snapshots"));
  createToken(store.folder);
  folder.commit("All", { "snapshots/blobs/ab/c": "", "snapshots/changesets/a.jsonl": "" });
  expect(folder.git("ls-files").split("\n").filter(Boolean)).toEqual(tracked);
});

test("a file that is no store is named", () => {
  const { path } = new Folder({ "sweepgate.db": "This is not a database, but it is long enough to be read as one." });
  expect(() => openStore(path)).toThrow(`The store at ${path} cannot be opened`);
});

test("several processes can make and fill one store at once", async () => {
  const folder = new Folder({ "sweepgate.yaml": configWith(), "page.html": "<p>A page</p>" });
  const sources = ["a", "b", "c", "d"];
  const results = await Promise.all(
    sources.map((source) => folder.sweepgate(["import", "page.html", "--source", source])),
  );
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0]);
  expect(parseJsonLines((await folder.sweepgate(["snapshots", "--json"])).stdout).map(({ source }) => source)).toEqual(
    sources,
  );
});

test("an earlier format's dismissals and drifts still stand", () => {
  const { path } = new Folder();
  const db = new Database(`${path}/sweepgate.db`);
  db.migrate(migrations.slice(0, 9));
  db.exec(`
    INSERT INTO sweeps (id, state, request, created_at, verdict) VALUES
      ('failed', 'done', '{}', 0, 'fail'), ('accepted', 'done', '{}', 0, 'pass'), ('undone', 'done', '{}', 0, 'fail');
    INSERT INTO actions (subject, action, at, decided_by, undone_at)
      SELECT 'sweep ' || id, '{}', 0, 'lead', iif(id = 'undone', 1, NULL) FROM sweeps;
    INSERT INTO captures (source, at, reached_max_pages) VALUES ('shop', 0, 0), ('shop', 1, 0);
    INSERT INTO readings (capture, build, records, fill_rates, drifted) VALUES (1, '', 9, '{}', 0), (2, '', 0, '{}', 1);`);
  db.close();

  const store = openStore(path);
  expect([...dismissedSweeps(store)]).toEqual([["failed", "lead"]]);
  expect(listReadings(store, "shop", 9)).toMatchObject([{ signs: [] }, { signs: [{ kind: "recordsFell" }] }]);
  store.db.close();
});

test("a flip counts while its capture is the source's newest, and is not accepted", () => {
  const store = openStore(new Folder().path);
  const flip = { from: "active", to: "expired" };
  const capture = (source, sign, more = {}) => {
    const id = saveCapture(store, { source, at: 0, error: null, reachedMaxPages: false, snapshots: [], ...more }, []);
    if (sign) saveReading(store, { capture: id, build: "", records: 1, signs: [sign], history: 5 });
    return id;
  };
  for (const source of ["flipped", "imported", "mended"]) capture(source, { field: "status", flip });
  capture("imported", undefined, { imported: true });
  capture("mended");
  capture("other", { field: "status" });
  acceptCapture(store, capture("accepted", { field: "status", flip }));
  expect(currentFlips(store)).toEqual(["flipped", "imported"].map((source) => ({ source, field: "status", ...flip })));
  store.db.close();
});
