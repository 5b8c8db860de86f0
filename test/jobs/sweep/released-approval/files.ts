const items = (from, count, make) =>
  JSON.stringify(Array.from({ length: count }, (_, index) => make(from + index, index)));
const events = (from, count, ended) =>
  items(from, count, (id, index) => ({ id, title: index < ended ? "Tour (ended)" : "Tour", status: "active" }));

export const parser = ({
  ended = '"(ended)"',
  title = "name",
  price = "cost",
} = {}) => `export function parse(text, { source }) {
  const rows = JSON.parse(text);
  if (source === "west") return rows.map((row) => ({ id: row.id, title: row.${title}, price: row.${price} }));
  return rows.map((row) => ({ ...row, status: row.title.includes(${ended}) ? "expired" : row.status }));
}
`;

export const baseline = {
  "sweepgate.yaml": `timezone: UTC
parser: { adapter: adapter.mjs, key: [id] }
sources:
  - { id: north, files: [{ path: north.json, at: 2026-03-01 }] }
  - { id: south, files: [{ path: south.json, at: 2026-03-01 }] }
  - { id: west, files: [{ path: old.json, at: 2026-02-01 }, { path: new.json, at: 2026-03-01 }] }
`,
  "parse.mjs": parser({ ended: '"(over)"', title: "title", price: "price" }),
  "north.json": events(0, 40, 4),
  "south.json": events(0, 12, 0),
  "old.json": items(1, 3, (id) => ({ id, title: `Album ${id}`, price: id })),
  "new.json": items(1, 3, (id) => ({ id, name: `Album ${id}`, cost: id })),
};

export const laterPage = events(100, 12, 2);
