import { UserError } from "../../core/model/errors.ts";
import type { Release, ReleaseView } from "../../core/release/release.ts";
import { readAddress } from "../../store/daemon-files.ts";
import { makeDeliveriesDue } from "../../store/deliveries.ts";
import { outboxState } from "../../store/outbox.ts";
import { restoreRefusal } from "../../store/restored.ts";
import type { Context } from "../context.ts";
import { sendAlerts } from "../service/outbox.ts";
import { readSettings } from "../service/settings.ts";
import { type Delivering, deliverReleases, targetsWith } from "./deliver.ts";
import { releaseView, releaseViews } from "./list.ts";

// A command delivers what it can at once. What it cannot stays owed, and a daemon on the same store takes it up.

export interface HandedOver {
  release: ReleaseView;
  /** For an override or a rollback: why Slack has not heard of it yet, or null if it has. */
  announcement?: { waitsBecause: string | null };
}

export async function handOver(context: Delivering, release: Release): Promise<HandedOver> {
  const { store, config, settings } = context;
  const site = config.server.publicUrl ?? readAddress(store.folder)?.url;
  await Promise.all([deliverReleases(context, targetsWith(settings)), settings.webhook && sendAlerts(context, site)]);
  if (release.reason === null) return { release: releaseView(context, release.number) };

  const { undelivered, error } = outboxState(store);
  const why = error ?? (settings.webhook ? "other alerts are ahead of it" : "SLACK_WEBHOOK_URL is not set here");
  return {
    release: releaseView(context, release.number),
    announcement: { waitsBecause: undelivered === 0 ? null : why },
  };
}

/** Tries all that is owed now, whatever it waits for. Returns the releases that still owe something. */
export async function deliverNow(context: Context): Promise<ReleaseView[]> {
  const held = restoreRefusal(context.store, "it delivers nothing");
  if (held) throw new UserError(held);
  makeDeliveriesDue(context.store);
  await deliverReleases({ ...context, settings: readSettings(context.environment) });
  return releaseViews(context).filter(({ deliveries }) => deliveries.some(({ done }) => !done));
}
