/** Markup that is safe to put in a page. Everything else that goes into `html` is escaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

type Part = Html | string | number | false | null | undefined | Part[];

export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((markup, string, index) => markup + markupOf(parts[index - 1]) + string));
}

function markupOf(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(markupOf).join("");
  if (part === false || part === null || part === undefined) return "";
  return String(part).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

const style = new Html(`
:root { color-scheme: light dark; --line: light-dark(#d6d9de, #3a3f47); --soft: light-dark(#59616d, #a5adb9);
  --well: light-dark(#f4f5f7, #22262c); --bad: light-dark(#b3261e, #ff8f87); --doubt: light-dark(#8a5a00, #f0bd5c);
  --good: light-dark(#17713a, #6fd394) }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 24px 16px 64px; max-width: 1100px; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 20px; line-height: 1.3; margin: 4px 0 } h2 { font-size: 18px; margin: 32px 0 8px } h3 { font-size: 16px; margin: 2px 0 6px }
p { margin: 6px 0 } .soft, dt, th { color: var(--soft); font-weight: normal }
.tag { font-size: 12px; font-weight: 700; letter-spacing: .04em; text-transform: uppercase; color: var(--tone) }
.missing, .ghost, .mismatched, .fail { --tone: var(--bad) } .unverifiable, .inconclusive { --tone: var(--doubt) }
.pass, .match { --tone: var(--good) }
article { display: flex; flex-wrap: wrap; gap: 12px 24px; margin: 12px 0; padding: 14px 16px; border: 1px solid var(--line); border-radius: 6px }
article > div { flex: 3 1 340px; min-width: 0 } article > a { flex: 1 1 240px; max-width: 420px }
article svg { max-height: 260px }
svg { display: block; width: 100%; background: var(--well) } svg.whole { border: 1px solid var(--line) }
rect { fill: none; stroke: var(--tone); stroke-width: 3; vector-effect: non-scaling-stroke } rect.match { stroke-width: 1 }
dl { display: grid; grid-template-columns: auto 1fr; gap: 2px 12px; margin: 8px 0 } dd { margin: 0 } dt { white-space: nowrap }
pre, code { font: 13px/1.45 ui-monospace, monospace; background: var(--well); border-radius: 4px }
pre { margin: 6px 0; padding: 8px 10px; white-space: pre-wrap } pre.command { user-select: all } summary { cursor: pointer }
.scroll { overflow-x: auto } table { border-collapse: collapse; width: 100%; overflow-wrap: normal; white-space: nowrap }
th, td { padding: 6px 12px 6px 0; border-bottom: 1px solid var(--line); text-align: right } th:first-child, td:first-child { text-align: left }
mark { scroll-margin-top: 30vh } .anchor { position: absolute; scroll-margin-top: 20vh } .shot { position: relative }
`);

/** A whole page. It runs no script and loads nothing but the report's own images. */
export function htmlPage(title: string, body: Html): string {
  return html`<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'">
<title>${title}</title><style>${style}</style></head>
<body>${body}</body></html>
`.markup;
}
