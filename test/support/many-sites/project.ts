import { execaSync } from "execa";
import { Folder } from "../folder.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";

export const dialects = ["CommonJS", "ES modules", "Python"];

const choice = /«(.*?)»/g;

/** A seeded scraper of more sites than a sweep parses twice, and single edits to it. */
export class ManySites extends Folder {
  #seed;
  #ids;
  #plainScript;
  #templates;
  /** Each choice of each file, with the option that the baseline has. An option marked `!` leaks into other sites. */
  #choices = [];
  #baseline;

  constructor(dialect, seed) {
    super();
    this.#seed = seed * 7919 + 1;
    this.#ids = this.#shuffled(Array.from({ length: 8 + this.#below(3) }, (_, index) => `shop${index}`));
    const loadsAll = seed % 2 === 0;
    const { parser, files, plainScript } =
      dialect === "Python" ? python(this.#ids, loadsAll) : javascript(dialect === "CommonJS", this.#ids, loadsAll);
    this.#plainScript = plainScript;
    this.#templates = { ...files, "data/rates.json": '{ "de": «19|7», "kr": «10|0», "us": «0|5» }' };
    for (const [file, text] of Object.entries(this.#templates)) {
      for (const [, written] of text.matchAll(choice)) {
        const options = written.split("|");
        const sound = options.filter((option) => !option.startsWith("!"));
        this.#choices.push({ file, options, chosen: sound[this.#below(sound.length)] });
      }
    }
    const sources = this.#ids.map((id) => ({ id, files: [{ path: `pages/${id}.json`, at: "2026-08-05" }] }));
    // Without what-if, only the stored pages can stop an edit.
    const whatIf = { moments: 0, variations: 0 };
    this.commit("Baseline", {
      ...this.#files(),
      ...Object.fromEntries(this.#ids.map((id) => [`pages/${id}.json`, this.#page()])),
      ".gitignore": "snapshots",
      "sweepgate.yaml": JSON.stringify({ timezone: "UTC", parser: { ...parser, key: ["id"] }, whatIf, sources }),
    });
    this.#baseline = this.#records();
  }

  /** Puts one edit in place of the last. It says whether the records differ `alone`, only `together`, or `nowhere`. */
  edit() {
    const slot = this.#choices[this.#below(this.#choices.length)];
    const others = slot.options.filter((option) => option !== slot.chosen);
    const option = others[this.#below(others.length)];
    this.write(this.#files(slot, option));
    const { alone, together } = this.#records();
    const differs =
      alone !== this.#baseline.alone ? "alone" : together !== this.#baseline.together ? "together" : "nowhere";
    return { differs, words: `${slot.file}: ${slot.chosen} -> ${option}` };
  }

  async verdict() {
    const { stdout, stderr } = await this.sweepgate(["sweep", "--json"]);
    return JSON.parse(stdout).verdict ?? `error: ${stdout}${stderr}`;
  }

  /** What the plain script prints: for each site in a process of its own, and for two rounds of all in one. */
  #records() {
    const [program, ...words] = this.#plainScript;
    const run = (ids) => execaSync(program, [...words, ...ids], { cwd: this.path }).stdout;
    return { alone: this.#ids.map((id) => run([id])).join("\n"), together: run([...this.#ids, ...this.#ids]) };
  }

  #files(edited?, option?) {
    const left = [...this.#choices];
    const next = () => {
      const slot = left.shift();
      return (slot === edited ? option : slot.chosen).replace(/^!/, "");
    };
    return Object.fromEntries(
      Object.entries(this.#templates).map(([file, text]) => {
        const id = /shop\d+/.exec(file)?.[0] ?? "";
        return [file, text.replace(choice, next).replaceAll("§", id).replaceAll("¶", id.toUpperCase())];
      }),
    );
  }

  /** Rare values are on few pages, so that most edits show on some sites only. */
  #page() {
    const rows = [1, 2, 3].map((id) => ({
      id,
      title: this.#below(8) === 0 ? ` Album ${id}` : `Album ${id}`,
      price: this.#below(12) === 0 ? null : 100 * id + this.#below(40) / 4,
      state: ["gone", "soon"][this.#below(14)] ?? "on",
    }));
    return JSON.stringify(rows);
  }

  #shuffled(items) {
    const lots = new Map(items.map((item) => [item, this.#below(1000)]));
    return items.toSorted((a, b) => lots.get(a) - lots.get(b));
  }

  #below(limit) {
    this.#seed = (this.#seed * 48271) % 2147483647;
    return Math.floor((this.#seed / 2147483647) * limit);
  }
}
