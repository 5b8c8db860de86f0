import pLimit from "p-limit";
import type { Describer } from "../core/model/description.ts";
import { UserError } from "../core/model/errors.ts";
import { Channel } from "./channel.ts";
import { lackOfPython } from "./faults.ts";
import { launch } from "./launch.ts";
import { encodeMessage } from "./messages.ts";
import type { ProcessOptions } from "./parser-process.ts";
import type { Describe, Reply } from "./protocol.ts";
import { base64Of } from "./responses.ts";
import { type RunSetup, withRealPaths } from "./setup.ts";

const limitMs = 60_000;
/** A syntax tree takes some hundred times its file's size in memory. */
const mostBytes = 2 ** 20;
const memoryMb = 2048;

/** A process of a `parser.command` that loads no build, and only reads code. It starts at the first question. */
export class CommandDescriber implements Describer {
  readonly #endings: readonly string[];
  readonly #openSetup: () => Promise<RunSetup>;
  readonly #options: Pick<ProcessOptions, "environment" | "shield">;
  readonly #inTurn = pLimit(1);
  #process: { channel: Channel; setup: RunSetup } | undefined;

  constructor(
    endings: readonly string[],
    openSetup: () => Promise<RunSetup>,
    options: Pick<ProcessOptions, "environment" | "shield">,
  ) {
    this.#endings = endings;
    this.#openSetup = openSetup;
    this.#options = options;
  }

  handles(path: string): boolean {
    return this.#endings.some((ending) => path.endsWith(ending));
  }

  async treeOf(path: string, content: Uint8Array) {
    const reply = await this.#ask({ type: "tree", path }, content);
    if (reply?.type === "error") return "invalid";
    return reply?.type === "tree" ? reply.statements : undefined;
  }

  async close(): Promise<void> {
    this.#process?.channel.abort(new Error("The command's process was closed."));
    await this.#process?.channel.exited();
  }

  async #ask(question: Omit<Describe, "bytes">, content: Uint8Array): Promise<Reply | undefined> {
    if (content.length > mostBytes) return undefined;
    return this.#inTurn(async () => {
      this.#process ??= await this.#start();
      const { channel, setup } = this.#process;
      const message = encodeMessage({ ...question, bytes: base64Of(content) });
      const reply = await channel.ask(message, limitMs, async () => ({ error: "the network is closed" }));
      if (!("kind" in reply)) return reply;
      const failure = `\`parser.command\` could not describe ${question.path}: ${reply.message}\n${channel.prints}`;
      throw lackOfPython(setup, channel.prints) ?? new UserError(failure.trim());
    });
  }

  async #start() {
    const { parser, ...rest } = withRealPaths(await this.#openSetup());
    const setup = { ...rest, parser: { ...parser, memoryMb: Math.max(parser.memoryMb, memoryMb) } };
    return {
      setup,
      channel: new Channel(launch(setup, "UTC", this.#options.environment, this.#options.shield), setup.parser),
    };
  }
}
