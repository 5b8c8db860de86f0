/**
 * A decision often takes away the very button that made it. For someone at a keyboard the focus then moves on: to what is
 * marked `data-next`, or to the next row, and never back to the top of the page.
 */
export function keepFocus(): void {
  let byKeyboard = false;
  let last: { element: Element; onward: Element[] } | undefined;
  addEventListener("keydown", () => (byKeyboard = true), { capture: true });
  addEventListener("pointerdown", () => (byKeyboard = false), { capture: true });
  addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && !target.closest("dialog")) last = { element: target, onward: onwardFrom(target) };
  });
  new MutationObserver(() => {
    if (!byKeyboard || !last || last.element.isConnected || document.querySelector("dialog")) return;
    if (document.activeElement !== document.body) return;
    const choices = [document.querySelector("[data-next]"), ...last.onward, document.querySelector("main")];
    const next = choices.find((element) => element?.isConnected);
    if (!(next instanceof HTMLElement)) return;
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus({ preventScroll: next.matches("main") });
  }).observe(document.body, { childList: true, subtree: true });
}

/** The rows after an element's own, then those before it, and then its own. */
function onwardFrom(element: Element): Element[] {
  const row = element.closest(".group") ?? element.closest("li");
  if (!row) return [];
  const rows = [
    ...(row.matches(".group")
      ? document.querySelectorAll(".group:has([data-key=a])")
      : (row.parentElement?.children ?? [])),
  ];
  const isAfter = (other: Element) => row.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  return [...rows.filter(isAfter), ...rows.filter((other) => other !== row && !isAfter(other)).reverse(), row];
}
