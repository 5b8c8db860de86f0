import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { glob } from "tinyglobby";
import { UserError } from "../core/model/errors.ts";
import { contentTypeOf } from "../core/text/page-text.ts";
import { type FoundPage, isAsset, type PageBytes, type Skipped, skipped } from "./found.ts";
import { isGarbled, lostEncoding } from "./garbled.ts";
import { TooLargeError } from "./http.ts";
import { scrapyCacheFile } from "./scrapy-cache.ts";
import { savedEncoding, typeOfName, type Unwrapped, unwrap } from "./unwrap.ts";

export interface FileToImport {
  path: string;
  /** Its path from the folder that was named, with forward slashes. */
  name: string;
  /** The user named this very file, so it is a page whatever its extension. */
  named: boolean;
  /** It lies in the folder that a browser saved beside a page, for that page's scripts, images and frames. */
  isPart?: boolean;
  /** `path` is a folder that holds one exchange of Scrapy's HTTP cache. */
  isScrapyEntry?: boolean;
}

export interface FileOptions {
  baseUrl: string;
  maxBytes: number;
  encoding?: string;
  unpack: boolean;
  /** The user gave the base, so it outranks the URL that a saved page notes. */
  isBaseGiven?: boolean;
}

/** For the URL of a file that nothing places on a site. */
export const unknownBaseUrl = "https://imported.invalid/";

/** Browsers name it after the page, in the user's language. */
const partsFolder =
  /^(.+)(?:[_. -](?:files|Dateien|fichiers|archivos|arquivos|ficheiros|file|bestanden|filer|pliki|soubory|dosyalar|tiedostot|elemei|파일))$/u;
/** How Chromium, Internet Explorer and SingleFile note where a page came from. */
const savedFrom = /<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url:\s*)(https?:\S+?)\s*(?:-->|\s)/i;

/** The files at these paths. In a folder, hidden files, `node_modules` and the store are passed over. */
export async function listFiles(paths: string[], store?: string): Promise<FileToImport[]> {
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
    const names = all.filter((name) => !store || !resolve(path, name).startsWith(store + sep)).sort();
    if (names.length === 0)
      throw new UserError(`The folder ${path} holds no files. Nothing was imported. Check the path.`);
    const pages = new Set(names.flatMap((name) => /^(.+)\.x?html?$/i.exec(name)?.[1] ?? []));
    const isPart = (name: string) =>
      [...name.matchAll(/\//g)].some(({ index }) => pages.has(partsFolder.exec(name.slice(0, index))?.[1] ?? ""));
    const entries = new Set(names.filter((name) => basename(name) === "response_headers").map(dirname));
    for (const name of entries) files.push({ path: join(path, name), name, named: false, isScrapyEntry: true });
    for (const name of names) {
      if (entries.has(dirname(name)) && scrapyCacheFile.test(basename(name))) continue;
      files.push({ path: join(path, name), name, named: false, isPart: isPart(name) });
    }
  }
  return files;
}

export async function readPageFile(file: FileToImport, options: FileOptions): Promise<FoundPage | Skipped> {
  const { path, name, named } = file;
  const type = /\.br$/i.test(name) ? "application/brotli" : typeOfName(name);
  if (file.isPart) return skipped("pagePart", path);
  // Markdown beside saved pages is someone's note about them.
  if (!named && (isAsset(type ?? "") || /\.(map|md)$/i.test(name))) return skipped("notDocument", path);
  const { size, mtimeMs } = await stat(path);
  if (size > options.maxBytes) return skipped("tooLarge", path);
  const bytes = await readFile(path);
  if (bytes.length === 0) return skipped("noBody", path);

  const raw = { status: 200, headers: { "content-type": type ?? "text/html" }, body: bytes, encoding: null };
  const page = await documentIn(raw, name, options);
  if (!page) return skipped("tooLarge", path);
  const { status, headers, body, savedAt } = page;
  const isUnknown = !type || type === "application/octet-stream";
  if (!named && isUnknown && body === bytes && !page.fault && bytes.includes(0)) return skipped("notDocument", path);
  const encoding = page.encoding ?? options.encoding ?? (contentTypeOf(headers).charset ? null : savedEncoding(body));
  const noted = page.savedUrl ?? savedFrom.exec(Buffer.from(body.subarray(0, 4096)).toString())?.[1];
  return {
    kind: "page",
    url: (!options.isBaseGiven && noted && URL.parse(noted)?.href) || urlOf(name, options.baseUrl),
    at: savedAt ?? Math.floor(mtimeMs),
    atIsLoose: savedAt === undefined,
    status,
    headers,
    body,
    encoding,
    fault: page.fault ?? (isGarbled({ ...page, encoding }) ? lostEncoding : undefined),
  };
}

/** Undefined when it is too large once unpacked. */
export async function documentIn<Page extends PageBytes>(
  page: Page,
  name: string,
  { unpack, maxBytes }: Pick<FileOptions, "unpack" | "maxBytes">,
): Promise<(Page & Unwrapped) | undefined> {
  if (!unpack) return page;
  return unwrap(page, name, maxBytes).catch((error) => {
    if (error instanceof TooLargeError) return undefined;
    throw error;
  });
}

function urlOf(name: string, base: string): string {
  const path = encodeURI(name.normalize()).replace(/[?#]/g, encodeURIComponent);
  return /[/=?]$/.test(base) ? base + path : `${base}/${path}`;
}
