import type { ComponentChildren } from "preact";
import type { Scope } from "../../core/model/token.ts";
import { useMay } from "../session.ts";
import { useAction, write } from "../writes.ts";

interface Props<T> {
  path: string;
  body?: object;
  /** What to say once it is done. */
  said(answer: T): string;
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
  return (
    <WriteButton path={path} said={() => "That is undone."} class="small">
      Undo
    </WriteButton>
  );
}
