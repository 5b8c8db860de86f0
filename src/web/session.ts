import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { allows, type Scope } from "../core/model/token.ts";
import type { SessionView } from "../core/review/views.ts";
import { seatedText } from "../core/text/seat.ts";

export const Session = createContext<SessionView>({ signedIn: false, isDaemon: false, caller: null, timezone: "UTC" });

/** False in `sweepgate ui`. */
export function useIsDaemon(): boolean {
  return useContext(Session).isDaemon;
}

/** Whether the token that signed in has this scope. A button that it could not use is not shown. */
export function useMay(scope: Scope): boolean {
  const { caller } = useContext(Session);
  return caller !== null && allows(caller, scope);
}

/** Labels are written to the golden file, which is in a checkout, where only `sweepgate ui` is. */
export function useMayLabel(): boolean {
  const isDaemon = useIsDaemon();
  return useMay("decide") && !isDaemon;
}

/** Text whose commands reach the store that this page shows. */
export function useSeated(text: string): string {
  return seatedText(text, { flags: useIsDaemon() ? ["--remote", location.origin] : [] });
}
