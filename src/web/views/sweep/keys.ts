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
    const more = key === "j" && current?.nextElementSibling?.querySelector<HTMLElement>(":scope.more > button");
    if (!more) step(current, key === "j" ? 1 : -1);
    else {
      // The list has its new rows once the page is drawn again.
      const growth = new MutationObserver(() => {
        growth.disconnect();
        step(current, 1);
      });
      growth.observe(more.closest("ul") as Element, { childList: true });
      more.click();
    }
  } else if (key === "e" || key === "a") {
    // Or the letter would be typed into the dialog that it opens.
    event.preventDefault();
    current?.querySelector<HTMLElement>(`[data-key=${key}]`)?.click();
  }
}

function step(current: HTMLElement | null, by: number): void {
  const groups = [...document.querySelectorAll<HTMLElement>(".group")];
  const next = groups[current ? groups.indexOf(current) + by : 0];
  if (next) show(next);
}

function show(element: HTMLElement, scrolls = true): void {
  element.closest("details")?.setAttribute("open", "");
  element.focus({ preventScroll: true });
  if (scrolls) element.scrollIntoView();
}
