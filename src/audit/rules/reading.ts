/**
 * What readers are given and what they give back. This file and `shown.ts` are all that a reader may know of the
 * audit: neither has a place for a source's selectors, a build or a record.
 */

/** In CSS pixels from the top left of the page. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One page load, as a person meets it. */
export interface View {
  /** The source's id and the page's number, from 1, by which readings made elsewhere are looked up. */
  source: string;
  page: number;
  screenshot: Screenshot;
  layout: Layout;
}

export interface Screenshot {
  png: Uint8Array;
  /** In CSS pixels. The image has `scale` times as many each way. */
  width: number;
  height: number;
  scale: number;
}

/** What the browser drew: the visible elements in document order, and the text that is only scrolled out of sight. */
export interface Layout {
  elements: Drawn[];
  outOfView: string[];
}

export interface Drawn {
  /** An index into `elements`. -1 for the body. */
  parent: number;
  /** `#text` for a run of text. */
  tag: string;
  classes: string[];
  box: Box;
  /** Text inside an inline element continues the line that it is on. */
  inline: boolean;
  /** A run of text, or a picture's alternative text. */
  text?: string;
  picture?: boolean;
  /** Equal for two pictures that look the same. */
  image?: string;
  link?: string;
  /** Font size in pixels, and more for bold. */
  emphasis?: number;
  /** A menu, a header, a footer or a side bar, by the page's own word. */
  aside?: boolean;
  /** A bar or a notice that floats over a part of the page, and that a person scrolls past. */
  floats?: boolean;
}

export interface SeenItem {
  title: string;
  /** Left out when the reader cannot tell. */
  soldOut?: boolean;
  /** As the page words it. */
  period?: string;
  /** All its prices, as the page words them. */
  price?: string;
  /** The item's other text, since a parser may take another line for the title than the reader does. */
  lines?: string[];
  /** The page leaves no doubt which line is the title, so a record that takes another is wrong. */
  certain?: boolean;
  link?: string;
  region?: Region;
  /** 0, or left out, for the page's main list. Other lists, such as recommendations, count from 1. */
  list?: number;
  /** Its list offers linked items with prices or dates, and the page does not call them recommendations. */
  offered?: boolean;
  /** What stands above its list. */
  heading?: string;
  /** It may be no item at all: one of some bare links, as in a menu, or a lone card, as a footer can seem. */
  plain?: boolean;
  /** The screenshot does not show its title: that is a picture's alternative text, or lies under a floating bar. */
  unpictured?: boolean;
}

/** Where an item is, and where each of its lines and pictures is. No text. */
export interface Region {
  box: Box;
  parts: Box[];
}

export interface Reading {
  items: SeenItem[];
  /** Text from anywhere on the page, for a reader that gives it. */
  passages?: string[];
}

/** Where a second reader is asked to look. One that always reads the whole page ignores it. */
export interface Focus {
  regions: Region[];
  wholePage: boolean;
}

export type ReaderName = "layout" | "ocr" | "model" | "file";

export interface Reader {
  name: ReaderName;
  /** Its text is the page's own, so a difference is never a misreading. */
  exact: boolean;
  byModel: boolean;
  read(view: View, focus?: Focus): Promise<Reading>;
}

/** A reader could not read a page. The page is unverifiable, and the audit goes on. */
export class ReadingError extends Error {}

/** A file of readings that were made elsewhere. */
export interface Readings {
  /** The name to show. */
  file: string;
  by: "model" | "person";
  pages: { source: string; page: number; items: SeenItem[] }[];
}
