import { useEffect } from "preact/hooks";
import { isReturning } from "../../router.ts";

/** j and k move the focus between groups. e and a press the focused group's first Evidence and its Accept. */
export function useGroupKeys(): void {
  useEffect(() => {
    const named = document.getElementById(location.hash.slice(1));
    if (named) show(named, !isReturning());
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, dialog")) return;
  // With a Korean layout on, the j key types ㅓ.
  const key = /^[ -~]$/.test(event.key) ? event.key : event.code.replace(/^Key/, "").toLowerCase();
  const current = target.closest<HTMLElement>(".group");

  if (key === "j" || key === "k") {
    const groups = [...document.querySelectorAll<HTMLElement>(".group")];
    const next = groups[current ? groups.indexOf(current) + (key === "j" ? 1 : -1) : 0];
    if (next) show(next);
  } else if (key === "e" || key === "a") {
    // Or the letter would be typed into the dialog that it opens.
    event.preventDefault();
    current?.querySelector<HTMLElement>(`[data-key=${key}]`)?.click();
  }
}

function show(element: HTMLElement, scrolls = true): void {
  element.closest("details")?.setAttribute("open", "");
  element.focus({ preventScroll: true });
  if (scrolls) element.scrollIntoView();
}
