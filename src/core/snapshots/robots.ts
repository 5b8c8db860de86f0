/** RFC 9309 asks that at least 500 KiB be read. */
export const robotsBytes = 512 * 1024;

interface Rule {
  allows: boolean;
  /** The text between its wildcards. */
  parts: string[];
  /** It ends in `$`. */
  isAnchored: boolean;
  length: number;
}

interface Group {
  agents: string[];
  rules: Rule[];
  /** By agent. It belongs only to those named above it, though RFC 9309 lets it end no group. */
  delays: Map<string, number>;
}

export interface RobotsRules {
  /** Takes a path with its query. */
  allows(path: string): boolean;
  crawlDelayMs: number;
}

/** What a robots.txt asks of one crawler (RFC 9309). */
export function robotsRules(bytes: Buffer, productToken: string): RobotsRules {
  const groups = groupsIn(bytes);
  const name = productToken.toLowerCase();
  const agent = groups.some(({ agents }) => agents.includes(name)) ? name : "*";
  const own = groups.filter(({ agents }) => agents.includes(agent));
  // The longest match decides, and at equal length an allow.
  const rules = own.flatMap((group) => group.rules).sort((a, b) => b.length - a.length || +b.allows - +a.allows);
  return {
    allows(path) {
      const target = canonical(path);
      return path === "/robots.txt" || (rules.find((rule) => matches(rule, target))?.allows ?? true);
    },
    crawlDelayMs: own.reduce((longest, { delays }) => Math.max(longest, delays.get(agent) ?? 0), 0) * 1000,
  };
}

function groupsIn(bytes: Buffer): Group[] {
  // Rules are compared as bytes, so a path in another encoding than UTF-8 still meets its own URL.
  const text = bytes.toString("latin1", 0, robotsBytes).replace(/^\xef\xbb\xbf/, "");
  // A rule that the limit cuts short would say something else.
  const lines = text.split(/[\r\n]+/).slice(0, bytes.length > robotsBytes ? -1 : undefined);
  const groups: Group[] = [];
  let takesAgents = false;
  let lastNamed: string[] = [];
  for (const line of lines) {
    const [, field = "", written = ""] = /^[ \t]*([a-z-]+)[ \t]*:[ \t]*([^#]*)/i.exec(line) ?? [];
    const key = field.toLowerCase();
    const value = written.replace(/(?<![ \t])[ \t]+$/, "");
    if (key === "user-agent" && !takesAgents) groups.push({ agents: [], rules: [], delays: new Map() });
    const group = groups.at(-1);
    if (!group) continue;
    if (key === "user-agent") {
      const agent = /^(\*(?!\S)|[a-z_-]*)/i.exec(value)?.[0].toLowerCase() ?? "";
      if (!takesAgents) lastNamed = [];
      group.agents.push(agent);
      lastNamed.push(agent);
      takesAgents = true;
    } else if (key === "allow" || key === "disallow") {
      if (value !== "") group.rules.push(ruleOf(value, key === "allow"));
      takesAgents = false;
    } else if (key === "crawl-delay" && Number(value) > 0) {
      for (const agent of lastNamed.splice(0)) group.delays.set(agent, Number(value));
    }
  }
  return groups;
}

function ruleOf(pattern: string, allows: boolean): Rule {
  const isAnchored = pattern.endsWith("$");
  const parts = (isAnchored ? pattern.slice(0, -1) : pattern).split("*").map(canonical);
  return { allows, parts, isAnchored, length: parts.join("*").length + Number(isAnchored) };
}

/** With no backtracking, so that no rule can hang a capture. */
function matches({ parts, isAnchored }: Rule, path: string): boolean {
  let position = 0;
  for (const [index, part] of parts.entries()) {
    const isLast = isAnchored && index === parts.length - 1;
    const found = isLast ? path.lastIndexOf(part) : path.indexOf(part, position);
    if (found < position || (index === 0 && found !== 0)) return false;
    position = found + part.length;
  }
  return !isAnchored || position === path.length;
}

/**
 * One spelling for a rule and a URL alike: `%7E` is `~`, `%5B` is `[`, and `%2A` is a `*` that is no wildcard. The
 * characters that give a URL its structure stay apart from their escapes, so `%2F` is no `/`.
 */
function canonical(text: string): string {
  return text.replace(/%([0-9a-f]{2})|[^!-~]/gi, (found, hex?: string) => {
    const code = hex ? Number.parseInt(hex, 16) : found.charCodeAt(0);
    const character = String.fromCharCode(code);
    return /(?![/?&=;+#%])[!-~]/.test(character) ? character : `%${code.toString(16).toUpperCase().padStart(2, "0")}`;
  });
}
