import type { Alert } from "../model/alert.ts";
import { conceal, type Variables } from "../model/environment.ts";
import { maskText, maskUrls } from "../model/secrets.ts";
import { seatedText } from "./seat.ts";

/** An alert as it leaves a deployment: under its name, without secrets, and with commands that reach its daemon from anywhere. */
export function addressed(
  alert: Alert,
  { name, variables }: { name?: string; variables: Variables },
  site: string | undefined,
): Alert {
  const safe = (text: string) => maskText(conceal(text, variables));
  const seated = (text: string) => seatedText(text, { flags: site ? ["--remote", site] : [] });
  return {
    ...alert,
    title: name ? `[${name}] ${safe(alert.title)}` : safe(alert.title),
    summary: seated(safe(alert.summary)),
    details: alert.details?.map(({ heading, lines }) => ({ heading: safe(heading), lines: lines.map(safe) })),
    commands: alert.commands?.map(([purpose, command]) => [seated(safe(purpose)), seated(maskUrls(command))]),
  };
}
