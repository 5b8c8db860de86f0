import type { ComponentChildren } from "preact";
import { Prose } from "./text.tsx";

/** A row of a `<dl class="facts">`. */
export function Fact(props: { name: ComponentChildren; text: string; class?: string }) {
  return (
    <div class={props.class}>
      <dt>{props.name}</dt>
      <dd>
        <Prose text={props.text} />
      </dd>
    </div>
  );
}
