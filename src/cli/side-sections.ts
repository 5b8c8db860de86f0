import { auditSections } from "../audit/config/settings.ts";
import { probeSections } from "../probe/config.ts";

/** Every command checks these with the rest of the config, so that a typo in one shows at once. */
export const sideSections = { ...auditSections, ...probeSections };
