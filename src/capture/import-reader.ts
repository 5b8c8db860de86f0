import { isObject, type Json, jsonIn } from "../core/model/json.ts";
import { isPassword, Secrets, secretsInFields, secretsInJson } from "../core/model/secrets.ts";
import { pageText } from "../core/text/page-text.ts";
import { type Archive, archiveName, openArchive } from "./archives.ts";
import { documentIn, type FileOptions, type FileToImport, listFiles, readPageFile } from "./files.ts";
import { DamagedArchiveError, type Exchange, type Found, type FoundPage, skipped } from "./found.ts";
import { openPack } from "./packs.ts";
import { refuseRecording } from "./recordings.ts";
import { readScrapyEntry } from "./scrapy-cache.ts";

/** Larger JSON is not searched for tokens that no request ever used. */
const largestLoginBytes = 2 * 1024 * 1024;
const deepestPack = 2;

type Importable = Exclude<Found, Exchange>;

/** The pages in one file: itself, the entries of a HAR or WARC, or those of the folder that it packs. */
export async function* pagesIn(file: FileToImport, options: FileOptions, depth = 0): AsyncGenerator<Importable> {
  if (file.isScrapyEntry) return yield* archivedPages((maxBytes) => readScrapyEntry(file.path, maxBytes), options);
  const pack = options.unpack && !file.isPart && depth < deepestPack ? await openPack(file.path) : undefined;
  if (!pack) {
    const archive = file.isPart ? undefined : await openArchive(file.path);
    if (archive) return yield* archivedPages(archive, options);
    const found = await readPageFile(file, options);
    if (found.kind === "page" && options.unpack) refuseRecording(depth > 0 ? file.name : file.path, found);
    return yield found;
  }
  try {
    const files = await listFiles([pack.folder]).catch(() => []);
    if (files.length === 0) throw new DamagedArchiveError("it holds no files");
    // The rest of a WACZ, or of Playwright's zip, only belongs to its archive.
    const archives = files.filter(({ name }) => archiveName.test(name));
    for (const inner of archives.length > 0 ? archives : files) {
      for await (const found of pagesIn(inner, options, depth + 1)) {
        yield found.kind === "skipped" ? { ...found, name: found.name.replace(pack.folder, file.path) } : found;
      }
    }
  } finally {
    await pack.remove();
  }
}

/** An archive is read twice, first for its secrets: a page may hold a token that only a later request shows to be one. */
async function* archivedPages(read: Archive, options: FileOptions): AsyncGenerator<Importable> {
  const secrets = new Secrets();
  const logins = new Set<string>();
  for await (const found of read(0)) {
    if (found.kind !== "exchange") continue;
    secrets.addFields(found.url);
    secrets.addFields(found.form);
    for (const [name, value] of found.headers) secrets.addHeader(name, value);
    if (secretsInFields(found.form).some(([name]) => isPassword(name))) logins.add(found.url);
  }
  for await (const found of read(options.maxBytes)) {
    if (found.kind === "exchange") continue;
    if (found.kind !== "page" || found.exported) {
      yield found;
      continue;
    }
    const page = await documentIn(found, URL.parse(found.url)?.pathname ?? "", options);
    yield page ? withoutSecrets(page, secrets, logins.has(found.url)) : skipped("tooLarge", found.url);
  }
}

/** The reply to a login is left out. A listing that comes with a token stays, with the token masked. */
function withoutSecrets(page: FoundPage, secrets: Secrets, wasSentPassword: boolean): Importable {
  const json =
    page.body.length <= largestLoginBytes ? jsonIn(pageText(page.body, page.headers, page.encoding)) : undefined;
  const handedOut = secretsInJson(json);
  for (const [name, value] of handedOut) secrets.add(name, value);
  if ((wasSentPassword || handedOut.length > 0) && !hasItems(json)) return skipped("login", page.url);
  return {
    ...page,
    url: secrets.mask(page.url),
    headers: secrets.maskHeaders(page.headers),
    body: secrets.maskBytes(page.body),
  };
}

function hasItems(value: Json | undefined, depth = 0): boolean {
  if (Array.isArray(value)) return value.some(isObject);
  return isObject(value) && depth < 8 && Object.values(value).some((inner) => hasItems(inner, depth + 1));
}
