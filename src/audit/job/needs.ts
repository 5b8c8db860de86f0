import type { Context } from "../../jobs/context.ts";
import { neededIf, type SideNeeds } from "../../jobs/setup/health-check.ts";
import { auditSettings } from "../config/settings.ts";
import { checkTesseract } from "../readers/ocr-reader.ts";

/** For `doctor`. Only a scheduled audit makes a missing program a problem. */
export function auditNeeds({ config }: Context): SideNeeds {
  const { schedule, second, languages } = auditSettings(config);
  const isScheduled = schedule !== undefined;
  const lookAtTesseract = async () => {
    await checkTesseract(languages);
    return `reads ${languages.join(", ")}`;
  };
  return {
    chromium: isScheduled,
    checks: [["tesseract", () => neededIf(isScheduled && second === "ocr", "`audit`", lookAtTesseract)]],
  };
}
