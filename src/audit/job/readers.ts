import { resolve } from "node:path";
import { UserError } from "../../core/model/errors.ts";
import type { Context } from "../../jobs/context.ts";
import { modelReply, saveModelReply } from "../../store/audits.ts";
import { readReadings } from "../config/readings.ts";
import { auditSettings } from "../config/settings.ts";
import { fileReader } from "../readers/file-reader.ts";
import { layoutReader } from "../readers/layout-reader.ts";
import { modelReader } from "../readers/model-reader.ts";
import { ocrReader } from "../readers/ocr-reader.ts";
import type { Reader, ReaderName } from "../rules/reading.ts";
import { soldOutWords } from "../rules/shown.ts";

export interface Readers {
  first: Reader;
  second: Reader;
}

export interface ReaderChoice {
  reader?: ReaderName;
  second?: ReaderName;
  /** The file for the `file` reader. Naming one chooses that reader, unless another is named. */
  readings?: string;
}

/** Checks all that the two readers need, so that a missing program or key costs no page load. */
export async function openReaders(context: Context, choice: ReaderChoice, signal?: AbortSignal): Promise<Readers> {
  const audit = auditSettings(context.config);
  const second = choice.second ?? audit.second;
  const first = choice.reader ?? (choice.readings && second !== "file" ? "file" : audit.reader);
  if (first === second) {
    throw new UserError(`Both readers are "${first}", and a reader cannot check itself. Choose another with --second.`);
  }
  const open = (name: ReaderName) => openReader(context, name, choice, signal);
  return { first: await open(first), second: await open(second) };
}

async function openReader(
  context: Context,
  name: ReaderName,
  choice: ReaderChoice,
  signal?: AbortSignal,
): Promise<Reader> {
  const { config, store, environment } = context;
  const { languages, model, readings, soldOutWords: moreWords } = auditSettings(config);
  const words = [...soldOutWords, ...moreWords];
  switch (name) {
    case "layout":
      return layoutReader(words);
    case "ocr":
      return ocrReader({ languages, soldOutWords: words, signal });
    case "file": {
      const file = choice.readings ?? (readings && resolve(config.folder, readings));
      if (!file) throw new UserError("The file reader has no file. Name one with --readings, or `audit.readings`.");
      return fileReader(readReadings(resolve(file)));
    }
    case "model": {
      if (!model) {
        throw new UserError("The model reader has no endpoint. Set `audit.model` to `{ url: BASE_URL, name: MODEL }`.");
      }
      const key = environment.SWEEPGATE_MODEL_KEY?.trim() || undefined;
      return modelReader(
        { ...model, timeoutMs: model.timeout, key, signal, environment },
        {
          get: (hash) => modelReply(store, hash),
          set: (hash, reply) => saveModelReply(store, hash, reply, Date.now()),
        },
      );
    }
  }
}
