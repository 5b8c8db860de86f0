import { type Command, Option } from "commander";
import { namedScopes } from "../../core/model/token.ts";
import { addNamedToken, readTokens, revokeNamedToken } from "../../jobs/operations/tokens.ts";
import { print, remark } from "../output.ts";
import { addSeatOptions, withSeat } from "../seat.ts";

export default function addTokens(program: Command): void {
  const tokens = addSeatOptions(program.command("tokens"))
    .description("List, add and revoke the daemon's named tokens. With --remote it takes the daemon's own token.")
    .option("--json", "print the list as JSON Lines")
    .action((flags: { json?: boolean }, command: Command) =>
      withSeat(command, async (seat) => {
        const all = await seat.perform(readTokens, {});
        if (all.length === 0)
          seat.remark("There are no named tokens. Add one: sweepgate tokens add NAME --scope sweep");
        const width = Math.max(...all.map(({ name }) => name.length));
        for (const token of all) {
          const { name, scope, createdAt, revokedAt } = token;
          const life = `added ${createdAt.slice(0, 10)}${revokedAt ? `, revoked ${revokedAt.slice(0, 10)}` : ""}`;
          print(flags.json ? JSON.stringify(token) : `${name.padEnd(width)}  ${scope.padEnd(6)}  ${life}`);
        }
      }),
    );
  tokens
    .command("add")
    .description("make a token, and print it this once")
    .argument("<name>", "who holds it; decisions are recorded under this name")
    .addOption(
      new Option("--scope <scope>", "read only; also sweep and capture; or also accept and release")
        .choices(namedScopes)
        .makeOptionMandatory(),
    )
    .action((name: string, { scope }: { scope: (typeof namedScopes)[number] }, command: Command) =>
      withSeat(command, async (seat) => {
        const token = await seat.perform(addNamedToken, { name, scope });
        remark(`This is the token of ${name}, to be set as SWEEPGATE_TOKEN. It cannot be shown again.`);
        print(command.optsWithGlobals().json ? JSON.stringify({ name, scope, token }) : token);
      }),
    );
  tokens
    .command("revoke")
    .description("stop a token, and its sessions on the review page, at once")
    .argument("<name>")
    .action((name: string, _, command: Command) =>
      withSeat(command, async (seat) => {
        await seat.perform(revokeNamedToken, { name });
        print(`Revoked ${name}.`);
      }),
    );
}
