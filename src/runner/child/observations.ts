import type { Observations } from "../protocol.ts";

let pending: Observations[] = [];

export function observe(news: Observations): void {
  pending.push(news);
}

export function takeObservations(): Observations {
  const taken = pending;
  pending = [];
  return {
    imports: taken.flatMap((news) => news.imports ?? []),
    files: taken.flatMap((news) => news.files ?? []),
    variables: taken.flatMap((news) => news.variables ?? []),
    points: Object.assign({}, ...taken.map((news) => news.points)),
    notMeasured: taken.find((news) => news.notMeasured)?.notMeasured,
  };
}
