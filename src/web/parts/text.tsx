import { useState } from "preact/hooks";
import { clip, visible } from "../../core/text/words.ts";
import { useSeated } from "../session.ts";

/** Sentences from the server. What stands in backticks is code, and what could not be seen is spelled out. */
export function Prose({ text }: { text: string }) {
  const pieces = useSeated(text)
    .split(/\r?\n/)
    .map(visible)
    .join("\n")
    .split(/`([^`\n]+)`/);
  return (
    <span class="prose">{pieces.map((piece, place) => (place % 2 ? <code key={place}>{piece}</code> : piece))}</span>
  );
}

/** A message as a row of a list has room for it. */
export function Brief({ text, most = 240 }: { text: string; most?: number }) {
  return <Prose text={clip(text.replace(/\s*\n\s*/g, " "), most)} />;
}

export function Command({ text }: { text: string }) {
  return <code>{visible(useSeated(text))}</code>;
}

const relative = new Intl.RelativeTimeFormat("en", { numeric: "always" });
let formats = formatsIn("UTC");
const units = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

function formatsIn(timeZone: string) {
  const format = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat("en-GB", { ...options, timeZone });
  return {
    timeZone,
    full: format({ dateStyle: "medium", timeStyle: "long" }),
    day: format({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" }),
  };
}

/** Times are the shops', wherever their reader is. */
export function setTimeZone(timeZone: string): void {
  if (timeZone !== formats.timeZone) formats = formatsIn(timeZone);
}

export function fullTime(at: string): string {
  return formats.full.format(new Date(at));
}

export function dayOf(at: string): string {
  return formats.day.format(new Date(at));
}

export function Time({ at }: { at: string }) {
  const ms = Date.parse(at) - Date.now();
  const [unit, size] = units.find(([, size]) => Math.abs(ms) >= size) ?? [];
  const soon = ms > 5000 ? "in under a minute" : "just now";
  return (
    <time dateTime={at} title={fullTime(at)}>
      {unit && size ? relative.format(Math.round(ms / size), unit) : soon}
    </time>
  );
}

/** Rounded down, so that only all of them reads 100%. */
export function share(part: number, whole = 1): string {
  return whole === 0 ? "none" : `${Math.floor((part * 1000) / whole + 1e-9) / 10}%`;
}

/** A program's or an agent's output, line by line. */
export function Console({ text }: { text: string }) {
  return (
    <pre class="record console">
      {text
        .replaceAll("\t", "  ")
        .split(/\r\n?|\n/)
        .map(visible)
        .join("\n")}
    </pre>
  );
}

/** Text to take elsewhere. Browsers offer the clipboard only over HTTPS and on loopback. */
export function Snippet({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  return (
    <div class="snippet">
      <pre>{text.trimEnd()}</pre>
      {isSecureContext && (
        <button
          type="button"
          class="small"
          onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
        >
          {copied === text ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
