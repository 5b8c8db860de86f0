import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../core/model/errors.ts";
import { printedBy, run } from "../../system/program.ts";
import { type Box, type Reader, ReadingError, type Region, type SeenItem } from "../rules/reading.ts";
import { fold, periodIn, pricesIn, saysSoldOut } from "../rules/shown.ts";
import { Picture } from "./picture.ts";

export interface OcrSettings {
  /** Tesseract's names, such as `kor`. */
  languages: string[];
  soldOutWords: readonly string[];
  signal?: AbortSignal;
}

/** Tesseract's page segmentation modes. */
const oneBlock = "6";
const oneLine = "7";
const scattered = "11";

/** In CSS pixels. */
const lineHeight = { usual: 28, most: 60 };

/** Reads the screenshot's pixels with Tesseract: the regions that it is shown and, on request, the whole page. */
export async function ocrReader(settings: OcrSettings): Promise<Reader> {
  await checkTesseract(settings.languages);
  return {
    name: "ocr",
    exact: false,
    byModel: false,
    async read({ screenshot }, { regions, wholePage } = { regions: [], wholePage: true }) {
      const picture = new Picture(screenshot);
      const parts = regions.flatMap((region) => region.parts);
      // Taken for a block, one line of Hangul is now and then cut into rows of strokes. A middling part is read both ways.
      const mayBeBlocks = parts.filter(({ height }) => height > lineHeight.usual);
      const mayBeLines = parts.filter(({ height }) => height <= lineHeight.most);
      const blocks = await recognize(picture, mayBeBlocks, settings, oneBlock);
      const lines = await recognize(picture, mayBeLines, settings, oneLine);
      const textsOf = (region: Region) =>
        region.parts.flatMap((part) => [blocks.get(part) ?? "", lines.get(part) ?? ""]);
      const items = regions.map((region) => toItem(region, textsOf(region).filter(Boolean), settings.soldOutWords));
      if (!wholePage) return { items };
      const bands = await recognize(picture, picture.tiles(3000, 100), settings, scattered);
      return { items, passages: [...bands.values()].flatMap((band) => band.split("\n")).filter(Boolean) };
    },
  };
}

/** OCR reads text, and does not know which line is the title or whether the region is an item at all. */
function toItem(region: Region, parts: string[], soldOutWords: readonly string[]): SeenItem {
  const lines = parts.map((text) => text.replace(/\s+/g, " "));
  // A badge's border is often read as one more letter.
  const marks = [...lines, ...parts.flatMap((text) => text.split("\n"))].flatMap((line) => [
    line,
    fold(line).slice(1),
    fold(line).slice(0, -1),
  ]);
  return {
    title: lines[0] ?? "",
    plain: true,
    soldOut: marks.some((mark) => saysSoldOut(mark, soldOutWords)),
    period: lines.map((line) => periodIn(line)?.text).find(Boolean),
    price: pricesIn(lines, false),
    lines,
    region,
  };
}

/** The text in each box. One process reads them all, since loading a language takes longer than reading a line. */
async function recognize(
  picture: Picture,
  boxes: Box[],
  { languages, signal }: OcrSettings,
  mode: string,
): Promise<Map<Box, string>> {
  const folder = await mkdtemp(join(tmpdir(), "sweepgate-ocr-"));
  try {
    const files = new Map<Box, string>();
    for (const [index, box] of boxes.entries()) {
      const image = picture.forOcr(box);
      if (!image) continue;
      files.set(box, `${index}.pgm`);
      await writeFile(join(folder, `${index}.pgm`), image);
    }
    if (files.size === 0) return new Map();
    await writeFile(join(folder, "list"), [...files.values()].join("\n"));
    const words = ["list", "-", "-l", languages.join("+"), "--psm", mode, "--dpi", "200", "-c", "tessedit_do_invert=0"];
    // Tesseract's threads spin while they wait, which makes it slower on a small or busy machine.
    const environment = { ...process.env, OMP_THREAD_LIMIT: "1" };
    const timeout = AbortSignal.timeout(600_000);
    signal?.throwIfAborted();
    const options = { signal: AbortSignal.any([timeout, ...(signal ? [signal] : [])]) };
    const { code, stdout, stderr } = await run(["tesseract", ...words], folder, environment, options);
    if (code !== 0) {
      const why = timeout.aborted ? "it took too long" : stderr.trim().split("\n").at(-1);
      throw new ReadingError(`Tesseract failed: ${why}. Rerun, or choose another \`audit.second\`.`);
    }
    const pages = stdout.split("\f");
    return new Map([...files.keys()].map((box, index) => [box, pages[index]?.trim() ?? ""]));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function checkTesseract(languages: string[]): Promise<void> {
  const installed = (await printedBy("tesseract --list-langs"))?.split("\n");
  const missing = languages.filter((language) => !installed?.includes(language));
  if (missing.length === 0) return;
  const packages = missing.map((language) => `tesseract-ocr-${language.replaceAll("_", "-")}`).join(" ");
  throw new UserError(
    `The OCR reader needs Tesseract with ${missing.join(" and ")}, which is not installed. On Debian or Ubuntu, run ` +
      `\`apt-get install tesseract-ocr ${packages}\`. Or set \`audit.languages\`, or another \`audit.second\`.`,
  );
}
