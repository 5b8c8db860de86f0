import { type Reader, ReadingError, type Readings } from "../rules/reading.ts";

/** Gives readings that were made elsewhere, by a person or by another tool. */
export function fileReader({ file, by, pages }: Readings): Reader {
  return {
    name: "file",
    exact: false,
    byModel: by === "model",
    async read({ source, page }) {
      const found = pages.find((reading) => reading.source === source && reading.page === page);
      if (found) return { items: found.items };
      throw new ReadingError(`${file} has no reading of page ${page} of ${source}. Add one, or audit fewer pages.`);
    },
  };
}
