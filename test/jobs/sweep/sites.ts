import { Project } from "../../support/project.ts";

export const siteAdapter = (folder = "sites") => `export default async (build) => async (page) => {
  const file = \`./${folder}/\${page.source}.mjs\`;
  if (!build.has(file)) return build.unsupported;
  return (await build.import(file)).parser(JSON.parse(page.text), page);
};
`;

/** A site's module. Its parser has this body, and nothing calls its `url`. */
export const site = (body = "return rows;", more = "") =>
  `${more}\nexport function url() {\n  return "/list";\n}\nexport function parser(rows, page) {\n  ${body}\n}\n`;

export const sitesConfig = (ids, more = "") =>
  `timezone: UTC\nparser: { adapter: adapter.mjs, key: [id] }\n${more}sources:\n${ids.map((id) => `  - { id: ${id}, files: [fixtures/${id}.json] }\n`).join("")}`;

export const listing = JSON.stringify([1, 2, 3].map((id) => ({ id, title: `Album ${id}`, price: id * 1000 })));

/** A scraper with a module and a fixture for each site. `dead` has long given no records. */
export function sitesProject(files = {}) {
  return new Project({
    "parse.mjs": "",
    "adapter.mjs": siteAdapter(),
    "sweepgate.yaml": sitesConfig(["a", "b", "dead"]),
    "sites/a.mjs": site(),
    "sites/b.mjs": site(),
    "sites/dead.mjs": site("return [];"),
    ...Object.fromEntries(["a", "b", "dead"].map((id) => [`fixtures/${id}.json`, listing])),
    ...files,
  });
}

export const codesOf = ({ report }) => report.findings.map(({ code, source }) => [code, source]);
