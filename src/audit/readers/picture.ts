import { PNG } from "pngjs";
import type { Box, Screenshot } from "../rules/reading.ts";

/** A decoded screenshot, from which parts are cut. Boxes are in CSS pixels. */
export class Picture {
  readonly #image: PNG;
  readonly #screenshot: Screenshot;

  constructor(screenshot: Screenshot) {
    this.#screenshot = screenshot;
    this.#image = PNG.sync.read(Buffer.from(screenshot.png));
  }

  /** Bands of the whole width, from top to bottom. They overlap, so that what one cuts in two the next has whole. */
  tiles(height: number, overlap: number): Box[] {
    const count = Math.max(1, Math.ceil((this.#screenshot.height - overlap) / (height - overlap)));
    const { width } = this.#screenshot;
    return Array.from({ length: count }, (_, index) => ({ x: 0, y: index * (height - overlap), width, height }));
  }

  png(box: Box): Buffer {
    const { x, y, width, height } = this.#pixels(box);
    const part = new PNG({ width, height });
    PNG.bitblt(this.#image, part, x, y, width, height, 0, 0);
    return PNG.sync.write(part, { colorType: 2, filterType: 2, deflateLevel: 6 });
  }

  /**
   * The part as OCR wants it: a grey PGM image, dark on light, with a margin, and three pixels to a CSS pixel or the
   * nearest whole multiple of the screenshot's own. Undefined for a part that is outside the screenshot or all one shade.
   */
  forOcr(box: Box): Buffer | undefined {
    const { x, y, width, height } = this.#pixels(box);
    if (width < 4 || height < 4) return undefined;
    const { data, width: stride } = this.#image;
    const grey = new Uint8Array(width * height).map((_, index) => {
      const at = ((y + Math.floor(index / width)) * stride + x + (index % width)) * 4;
      return 0.3 * (data[at] ?? 0) + 0.59 * (data[at + 1] ?? 0) + 0.11 * (data[at + 2] ?? 0);
    });
    const background = commonest(grey);
    const ink = grey.map((shade) => Math.abs(shade - background));
    const strongest = ink.reduce((most, amount) => Math.max(most, amount), 0);
    if (strongest < 24) return undefined;

    const zoom = Math.max(1, Math.floor(3 / this.#screenshot.scale));
    const margin = 16;
    const [wide, high] = [width * zoom + 2 * margin, height * zoom + 2 * margin];
    const pixels = Buffer.alloc(wide * high, 255);
    for (let row = 0; row < height * zoom; row++) {
      for (let column = 0; column < width * zoom; column++) {
        const amount = between(ink, width, column / zoom, row / zoom);
        pixels[(row + margin) * wide + column + margin] = 255 - (amount * 255) / strongest;
      }
    }
    return Buffer.concat([Buffer.from(`P5 ${wide} ${high} 255\n`), pixels]);
  }

  #pixels(box: Box): Box {
    const { scale } = this.#screenshot;
    const [x, y] = [Math.max(0, Math.round(box.x * scale)), Math.max(0, Math.round(box.y * scale))];
    const right = Math.min(this.#image.width, Math.round((box.x + box.width) * scale));
    const bottom = Math.min(this.#image.height, Math.round((box.y + box.height) * scale));
    return { x, y, width: right - x, height: bottom - y };
  }
}

function commonest(shades: Uint8Array): number {
  const counts = new Array<number>(256).fill(0);
  for (const shade of shades) counts[shade] = (counts[shade] ?? 0) + 1;
  return counts.indexOf(Math.max(...counts));
}

/** The value at a place between pixels. Blocky letters read much worse than smooth ones. */
function between(values: Uint8Array, width: number, x: number, y: number): number {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  const across = (row: number) =>
    (values[row * width + left] ?? 0) * (1 - x + left) +
    (values[row * width + Math.min(left + 1, width - 1)] ?? 0) * (x - left);
  return across(top) * (1 - y + top) + across(top + 1) * (y - top);
}
