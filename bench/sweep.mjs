// Times sweeps against plain scripts and each other, interleaved in one run, and prints medians and ratios.
// Usage: npm run bench -- [--shape shops,sites,registry,start,recipes] [--rounds 3] [--only cold,floor] [--beside OTHER_CHECKOUT]
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";

const text = { type: "string" };
const options = { shape: text, rounds: text, only: text, beside: text, pages: text, recipes: text, python: text };
const { values: flags } = parseArgs({ options });
const isChosen = (name) => flags.only?.split(",").includes(name) ?? true;

console.log(`${availableParallelism()} cores of ${cpus()[0].model}; Node ${process.version}`);
for (const name of flags.shape?.split(",") ?? ["shops", "sites", "registry", "start"]) {
  const { default: openShape } = await import(`./shapes/${name}.mjs`);
  const shape = await openShape(flags, isChosen);
  try {
    report(shape, await timeRounds(shape.contenders));
  } finally {
    await shape.close();
  }
}

/** A contender does its work once, and returns the seconds that count. */
async function timeRounds(contenders) {
  const chosen = Object.keys(contenders).filter(isChosen);
  const times = Object.fromEntries(chosen.map((name) => [name, []]));
  for (let round = 1; round <= Number(flags.rounds ?? 3); round++) {
    for (const name of chosen) {
      times[name].push(await contenders[name](round));
      console.error(`round ${round}  ${name}  ${times[name].at(-1).toFixed(2)} s`);
    }
  }
  return times;
}

/** A target is the work, the contender that does it, the one that it is held against, and the highest ratio that meets it. */
function report({ title, targets }, times) {
  const middleOf = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  const median = (name) => `${middleOf(times[name]).toPrecision(3)} s`;
  console.log(`\n${title}\n\n| Work | Median | Against | Ratio | Range | Target | |\n|---|---|---|---|---|---|---|`);
  for (const [work, name, other, most] of targets.filter(([, name, other]) => times[name] && times[other])) {
    // A shared machine's speed drifts, so each ratio is taken within a round.
    const ratios = times[name].map((time, round) => time / times[other][round]);
    const ratio = middleOf(ratios);
    const range = `${Math.min(...ratios).toFixed(3)} to ${Math.max(...ratios).toFixed(3)}`;
    const verdict = most ? [most.toFixed(3), ratio <= most ? "met" : "missed"] : ["", ""];
    const cells = [work, median(name), `${other}, ${median(other)}`, ratio.toFixed(3), range, ...verdict];
    console.log(`| ${cells.join(" | ")} |`);
  }
}
