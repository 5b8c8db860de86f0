import type { Frame } from "playwright-core";

/** Runs before a page's own scripts. A closed shadow root could be neither read, nor waited for, nor clicked in. */
export const openShadowRoots = `{
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (init) { return attachShadow.call(this, { ...init, mode: "open" }); };
}`;

/** The same for a root that the HTML declares. */
export function withOpenShadowRoots(html: string): string {
  return html.replace(/(<template\b[^<>]*\sshadowrootmode\s*=\s*["']?)closed/gi, "$1open");
}

const deepestFrame = 3;

/** Runs in a frame. What has no shadow root, slot, frame or edited field in it is written exactly as the browser would write it. */
const serialize = `([frames, isInner]) => {
  const framed = new Map(frames);
  const inert = document.implementation.createHTMLDocument();
  const special = new Set();
  const mark = (node) => { for (; node && !special.has(node); node = node.parentNode ?? node.host) special.add(node); };
  const isEdited = (field) => field.matches("input:not([type=password], [type=file]), textarea") &&
    (/checkbox|radio/.test(field.type) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      const isRewritten = root === document ? false : element.matches("slot, style");
      if (isEdited(element)) mark(element);
      if (element.shadowRoot || framed.has(element) || isRewritten || (isInner && element.matches("[href], [src], style"))) mark(element);
    }
  }
  const all = (nodes) => Array.from(nodes, html).join("");
  function html(node) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      const holder = inert.createElement("div");
      holder.append(inert.importNode(node));
      return holder.innerHTML;
    }
    if (!special.has(node)) return node.outerHTML;
    // Its rules held only inside the shadow root or the frame.
    if (node.localName === "style") return "";
    if (node.localName === "slot" && node.getRootNode() !== document) {
      return all(node.assignedNodes().length > 0 ? node.assignedNodes() : node.childNodes);
    }
    const frame = framed.has(node) ? "<sweepgate-frame>" + framed.get(node) + "</sweepgate-frame>" : "";
    // HTML would drop whatever else stands in a frameset.
    if (node.localName === "frame") return frame;
    if (node.localName === "frameset") return all(node.children);
    const shell = inert.importNode(node);
    for (const name of isInner ? ["href", "src"] : []) {
      const url = node.hasAttribute(name) && !node.getAttribute(name).startsWith("#") && node[name];
      if (typeof url === "string" && url !== "") shell.setAttribute(name, url);
    }
    if (isEdited(node)) {
      if (/checkbox|radio/.test(node.type)) shell.defaultChecked = node.checked;
      else shell.defaultValue = node.value;
      return shell.outerHTML;
    }
    if (node.matches("iframe, script")) return (shell.innerHTML = node.innerHTML, shell.outerHTML + frame);
    const end = "</" + node.localName + ">";
    if (!shell.outerHTML.endsWith(end)) return shell.outerHTML + frame;
    const data = node.shadowRoot ? node.querySelectorAll(":scope > :is(script, template)") : [];
    const children = [...(node.shadowRoot ?? node).childNodes, ...Array.from(data).filter((each) => !each.assignedSlot)];
    return shell.outerHTML.slice(0, -end.length) + all(children) + end + frame;
  }
  if (isInner) return document.body?.localName === "body" ? all(document.body.childNodes) : document.body ? html(document.body) : "";
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  return doctype + (document.documentElement ? html(document.documentElement) : "");
}`;

/**
 * A page's HTML as the browser shows it: each shadow root stands in its host, with its slots filled, and the body of
 * each visible frame follows that frame in a `<sweepgate-frame>`.
 */
export async function shownHtml(frame: Frame, depth = 0): Promise<string> {
  const frames = [];
  for (const child of depth < deepestFrame ? frame.childFrames() : []) {
    if (child.url() === "" || child.url().startsWith("chrome-error:")) continue;
    try {
      const element = await child.frameElement();
      const { width = 0, height = 0 } = (await element.boundingBox()) ?? {};
      const html = width > 1 && height > 1 ? await shownHtml(child, depth + 1) : "";
      if (html.trim() !== "") frames.push([element, html]);
    } catch {
      // An advertisement's frame may leave or reload at any moment.
    }
  }
  const work = await frame.evaluateHandle<(input: unknown) => string>(`(${serialize})`);
  return work.evaluate((run, input) => run(input), [frames, depth > 0]);
}
