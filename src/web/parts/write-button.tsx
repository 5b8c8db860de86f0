import type { ComponentChildren } from "preact";
import type { Scope } from "../../core/model/token.ts";
import { describeWithdrawal } from "../../core/review/names.ts";
import type { Withdrawal } from "../../core/review/views.ts";
import { useMay } from "../session.ts";
import { type Said, useAction, write } from "../writes.ts";

interface Props<T> {
  path: string;
  body?: object;
  /** What to say once it is done. */
  said: Said<T>;
  scope?: Scope;
  class?: string;
  children: ComponentChildren;
}

/** A write that needs no input. */
export function WriteButton<T extends object>({ path, body = {}, said, scope = "decide", ...rest }: Props<T>) {
  const { busy, run } = useAction({ hasRoomForError: false });
  if (!useMay(scope)) return null;
  return (
    <button type="button" class={rest.class} aria-busy={busy} onClick={() => run(() => write(path, body, said))}>
      {rest.children}
    </button>
  );
}

export function UndoButton({ path }: { path: string }) {
  const said = (answer: Withdrawal | { id: number }) =>
    "approval" in answer ? describeWithdrawal(answer).join(" ") : "That is undone.";
  return (
    <WriteButton path={path} said={said} class="small">
      Undo
    </WriteButton>
  );
}
