import { isAscii, isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { basename, extname, join, resolve, sep } from "node:path";
import { lookup } from "mime-types";
import { glob } from "tinyglobby";
import { UserError } from "../core/model/errors.ts";
import { pageText } from "../core/text/page-text.ts";
import { type Found, isDocument, skipped } from "./found.ts";

export interface FileToImport {
  path: string;
  /** Its path from the folder that was named, with forward slashes. */
  name: string;
  /** The user named this very file, so it is a page whatever its extension. */
  named: boolean;
}

export interface FileOptions {
  baseUrl: string;
  maxBytes: number;
  encoding?: string;
}

/** For the URL of a file that nothing places on a site. */
export const unknownBaseUrl = "https://imported.invalid/";

/** A server may name the encoding only in a header, which a saved page has lost. */
const lostEncoding =
  "it is not UTF-8, and does not say what it is. Give its source an `encoding`, or import it with --encoding";

/** The files at these paths. In a folder, hidden files, `node_modules` and the store are passed over. */
export async function listFiles(paths: string[], store: string): Promise<FileToImport[]> {
  const files: FileToImport[] = [];
  for (const path of paths) {
    const stats = await stat(path).catch(() => undefined);
    if (!stats) throw new UserError(`There is no file or folder ${path}. Nothing was imported. Check the path.`);
    if (!stats.isFile() && !stats.isDirectory())
      throw new UserError(`${path} is no file or folder. Save it to a file first.`);
    if (stats.isFile()) {
      files.push({ path, name: basename(path), named: true });
      continue;
    }
    const all = await glob("**", { cwd: path, ignore: ["**/node_modules", "**/__MACOSX"] });
    const names = all.filter((name) => !resolve(path, name).startsWith(store + sep)).sort();
    if (names.length === 0)
      throw new UserError(`The folder ${path} holds no files. Nothing was imported. Check the path.`);
    for (const name of names) files.push({ path: join(path, name), name, named: false });
  }
  return files;
}

export async function readPageFile({ path, name, named }: FileToImport, options: FileOptions): Promise<Found> {
  // A saved page often keeps its server's extension.
  const type = /^\.(php|aspx?|jsp|do|cgi|cfm|)$/i.test(extname(name)) ? undefined : lookup(name) || undefined;
  if (!named && type && !isDocument(type)) return skipped("notDocument", path);
  const { size, mtimeMs } = await stat(path);
  if (size > options.maxBytes) return skipped("tooLarge", path);
  const body = await readFile(path);
  if (body.length === 0) return skipped("noBody", path);
  if (!named && !type && body.includes(0)) return skipped("notDocument", path);
  const headers = { "content-type": type ?? "text/html" };
  // Editors and scripts save a page as UTF-8 and leave its old <meta charset> in place.
  const encoding = options.encoding ?? (isUtf8(body) && !isAscii(body) ? "utf-8" : null);
  return {
    kind: "page",
    url: urlOf(name, options.baseUrl),
    at: Math.floor(mtimeMs),
    atIsLoose: true,
    status: 200,
    headers,
    body,
    encoding,
    fault:
      encoding === null && isDocument(headers["content-type"]) && isGarbled(pageText(body, headers))
        ? lostEncoding
        : undefined,
  };
}

/** Real pages have a few broken characters, as in a title that was cut short. In the wrong encoding, most are. */
function isGarbled(text: string): boolean {
  const foreign = text.replace(/\p{ASCII}+/gu, "");
  return foreign.replaceAll("\ufffd", "").length * 2 < foreign.length;
}

function urlOf(name: string, base: string): string {
  const path = encodeURI(name.normalize()).replace(/[?#]/g, encodeURIComponent);
  return /[/=?]$/.test(base) ? base + path : `${base}/${path}`;
}
