import { useCallback, useEffect, useRef, useState } from "preact/hooks";

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const signedOutEvent = "sweepgate-signed-out";

/** A body makes it a POST. */
export async function ask<T>(path: string, body?: object): Promise<T> {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api${path}`, body && post).catch(() => {
    throw new ApiError(0, "Sweepgate does not answer. Check that it still runs, and that you are online.");
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer;
  if (response.status === 401) dispatchEvent(new Event(signedOutEvent));
  throw new ApiError(response.status, answer?.error ?? `The server answered ${response.status}. Check its log.`);
}

export interface Loading<T> {
  data?: T;
  /** It may stand beside older data. */
  error?: ApiError;
  reload(): Promise<void>;
}

const loaders = new Set<() => Promise<void>>();

/** Loads again all that is on the screen. */
export async function refresh(): Promise<void> {
  await Promise.all([...loaders].map((reload) => reload()));
}

/**
 * Loads a path, unless it is null. `pollMs` says, of each answer, how soon to ask again while the tab is in view.
 * With `keepsOld`, the answer for the last path stays until the new one is there.
 */
export function useApi<T>(path: string | null, pollMs?: (data: T) => number | undefined, keepsOld = false): Loading<T> {
  const [state, setState] = useState<{ path?: string; data?: T; error?: ApiError }>({});
  const newest = useRef(0);
  const reload = useCallback(async () => {
    const turn = ++newest.current;
    if (path === null) return;
    const result = await ask<T>(path).then(
      (data) => ({ data, error: undefined }),
      (error: ApiError) => ({ error }),
    );
    if (turn === newest.current) setState((old) => ({ ...(old.path === path && old), ...result, path }));
  }, [path]);
  useEffect(() => {
    reload();
    loaders.add(reload);
    return () => void loaders.delete(reload);
  }, [reload]);

  const { data, error } = state.path === path || keepsOld ? state : { data: undefined, error: undefined };
  const waitMs = data === undefined ? undefined : pollMs?.(data);
  useEffect(() => {
    if (waitMs === undefined) return;
    let isAsking = false;
    const timer = setInterval(async () => {
      if (document.hidden || isAsking) return;
      isAsking = true;
      await reload();
      isAsking = false;
    }, waitMs);
    return () => clearInterval(timer);
  }, [waitMs, reload]);
  return { data, error, reload };
}
