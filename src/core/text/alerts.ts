import type { Alert } from "../model/alert.ts";
import { seatedText } from "./seat.ts";

/** An alert as it leaves a deployment: under its name, and with commands that reach its daemon from anywhere. */
export function addressed(alert: Alert, name: string | undefined, site: string | undefined): Alert {
  const seated = (text: string) => seatedText(text, { flags: site ? ["--remote", site] : [] });
  return {
    ...alert,
    title: name ? `[${name}] ${alert.title}` : alert.title,
    summary: seated(alert.summary),
    commands: alert.commands?.map(([purpose, command]) => [seated(purpose), seated(command)]),
  };
}
