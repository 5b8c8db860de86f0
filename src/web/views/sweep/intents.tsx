import type { ComponentChildren } from "preact";
import type { Group, IntentResult } from "../../../core/model/report.ts";
import { intentState } from "../../../core/text/phrases.ts";
import { visible } from "../../../core/text/words.ts";
import { Icon } from "../../parts/marks.tsx";
import { Fold, Section, Some } from "../../parts/states.tsx";
import { Prose } from "../../parts/text.tsx";

interface Props {
  intents: IntentResult[];
  /** The intended ones that fit the filter. */
  groups: Group[];
  cards(groups: Group[]): ComponentChildren;
  /** Their release was taken back. */
  isUndone: boolean;
}

/** Unmet ones first, spent ones last. Each opens to the groups that it covers. */
export function IntentsSection({ intents, groups, cards, isUndone }: Props) {
  const rank = ({ met, spent }: IntentResult) => (spent ? 2 : Number(met));
  return intents.length === 0 ? null : (
    <Section title="Intents" id="intents">
      <Some of={intents.toSorted((a, b) => rank(a) - rank(b))} first={20}>
        {(intent) => {
          const { id, reason, met, spent, nearMisses } = intent;
          const own = groups.filter((group) => group.intent === id);
          const about = (
            <>
              <Icon
                tone={spent || isUndone ? "idle" : met ? "good" : "bad"}
                label={spent ? "Spent" : met ? "Met" : "Unmet"}
              />
              <div>
                <strong>{visible(id)}</strong> {isUndone && !spent && <span class="tag">withdrawn</span>}
                <p class="soft">{visible(reason)}</p>
                {!met && <p class="bad-text">{intentState(intent)}</p>}
                {nearMisses.map((miss) => (
                  <p key={miss} class="soft">
                    <Prose text={miss} />
                  </p>
                ))}
              </div>
              {met && <span class="soft">{intentState(intent)}</span>}
            </>
          );
          return (
            <li key={id} class="intent">
              {own.length > 0 ? (
                <Fold name="groups" summary={<summary class="row">{about}</summary>}>
                  {cards(own)}
                </Fold>
              ) : (
                <div class="row">{about}</div>
              )}
            </li>
          );
        }}
      </Some>
    </Section>
  );
}
