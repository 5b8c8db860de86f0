import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../core/model/errors.ts";
import { ApiError, ask, refresh } from "./api.ts";

/** What the last write did, or why it did nothing. */
export interface Notice {
  tone: "good" | "warn" | "bad";
  text: string;
  /** The API's path that undoes it. */
  undo?: string | null;
}

export const noticeEvent = "sweepgate-notice";

export function notify(notice: Notice | undefined): void {
  dispatchEvent(new CustomEvent(noticeEvent, { detail: notice }));
}

/** What to say of a write that the server took. A bare text is good news. */
export type Said<T> = (answer: T) => string | Notice;

/** Sends a write, shows the state that it left, and says what it did. */
export async function write<T extends object>(path: string, body: object, said: Said<T>): Promise<void> {
  const answer = await ask<T & Pick<Notice, "undo">>(path, body);
  await refresh();
  const words = said(answer);
  notify({ undo: answer.undo, ...(typeof words === "string" ? { tone: "good", text: words } : words) });
}

/**
 * Runs one write at a time, and keeps why it failed. `run` gives false if the user has something to mend or to try
 * again. A write on a state that has moved is over: the page shows the new one.
 */
export function useAction({ hasRoomForError = true, needsSession = true } = {}) {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  // State changes only at the next render, which a second click may beat.
  const own = useRef({ isBusy: false, isShown: true }).current;
  useEffect(() => () => void Object.assign(own, { isShown: false }), [own]);

  async function run(work: () => Promise<unknown>): Promise<boolean> {
    if (own.isBusy) return false;
    own.isBusy = true;
    setState({ busy: true });
    notify(undefined);
    let error: string | undefined;
    try {
      await work();
    } catch (failure) {
      const status = failure instanceof ApiError ? failure.status : undefined;
      // The sign-in form takes the view's place, and any dialog goes with it.
      if (status === 401 && needsSession)
        notify({ tone: "bad", text: `Nothing was saved, since you are signed out. ${messageOf(failure)}` });
      else if (status === 409) {
        await refresh();
        notify({ tone: "warn", text: `${messageOf(failure)} The page is now up to date.` });
      } else if (own.isShown && hasRoomForError) error = messageOf(failure);
      else notify({ tone: "bad", text: messageOf(failure) });
      // A fault of the server's may have come after a part of the work.
      if (status === 500) await refresh();
    }
    own.isBusy = false;
    setState({ busy: false, error });
    return error === undefined;
  }
  return { ...state, run };
}

/**
 * By the second click of a double click, something else may stand where the button was, such as the next item's button.
 * So it counts for nothing if either click is on a button that writes. Those have `aria-busy`.
 */
export function ignoreSecondClicks(): void {
  let didWrite = false;
  for (const name of ["mousedown", "click"] as const) {
    const onEvent = (event: MouseEvent) => {
      const writes = (event.target as Element).closest("button[aria-busy]") !== null;
      if (event.detail < 2) didWrite = writes;
      else if (didWrite || writes) {
        event.preventDefault();
        event.stopPropagation();
      }
    };
    addEventListener(name, onEvent, { capture: true });
  }
}
