import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../writes.ts";
import { ErrorNotice } from "./states.tsx";

interface Props {
  title: string;
  /** The main button's words. */
  action: string;
  isRisky?: boolean;
  /** Nothing needs typing, so the focus starts on the button, and no keyboard rises over it. */
  isFilledIn?: boolean;
  /** Gets the text of the field `reason`. */
  onSubmit(reason: string): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

/** Asks before a decision, and stays open with the reason if the server refuses it for something that can be mended. */
export function Dialog({ title, action, isRisky, isFilledIn, onSubmit, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { busy, error, run } = useAction();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // The focus is at its end, and what is to be read starts at its top.
    dialog.current?.scrollTo(0, 0);
  }, []);

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const reason = String(new FormData(event.target as HTMLFormElement).get("reason") ?? "");
    if (await run(() => onSubmit(reason))) dialog.current?.close();
  }
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="dialog-title">
      <form class="stack" onSubmit={submit}>
        <h2 id="dialog-title">{title}</h2>
        {children}
        <ErrorNotice error={error} />
        <div class="actions end">
          {/* What is sent cannot be called back. */}
          <button type="button" onClick={() => dialog.current?.close()}>
            {busy ? "Close" : "Cancel"}
          </button>
          <button type="submit" class={isRisky ? "risky" : "primary"} aria-busy={busy} autofocus={isFilledIn}>
            {busy ? "Working…" : action}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export function ReasonField({ label, offered }: { label: string; offered?: string }) {
  return (
    <label>
      {label}
      <input
        name="reason"
        required
        maxLength={2000}
        autocomplete="off"
        defaultValue={offered}
        autofocus={offered === undefined}
      />
    </label>
  );
}
