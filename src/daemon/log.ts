import { destination, type Logger, pino, stdSerializers, stdTimeFunctions } from "pino";
import { conceal, type Environment, type Variables, withoutSecrets } from "../core/model/environment.ts";

/** JSON Lines on stderr. Our secrets, and the variables that `hidden` names at the time, stand in them as `${NAME}`. */
export function createLog(level: string, environment: Environment, hidden = (): readonly string[] => []): Logger {
  const secrets = () => {
    const open = withoutSecrets(environment, hidden());
    const kept = Object.entries(environment).filter(([name]) => !(name in open));
    return Object.fromEntries(kept.flatMap(([name, value]) => (value ? [[name, value.trim()]] : [])));
  };
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // An error from a client may carry its request along, password and all.
      serializers: { err: (error) => ({ message: stdSerializers.err(error).message, stack: error?.stack }) },
      hooks: { streamWrite: (line) => concealed(line, secrets()) },
    },
    // A log on a full disk must not end the daemon, or fill its memory.
    destination({ dest: 2, sync: true, maxLength: 1024 * 1024 }).on("error", () => {}),
  );
}

/** Only the strings are touched: a secret of digits must not break a number. */
function concealed(line: string, secrets: Variables): string {
  const entry = JSON.parse(line, (_, value) => (typeof value === "string" ? conceal(value, secrets) : value));
  return `${JSON.stringify(entry)}\n`;
}
