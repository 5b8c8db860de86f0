// Calls one build of your parser. The same adapter serves the baseline and the candidate: see docs/adapter.md.
// Workers get this folder from the daemon, so keep its helpers here, and its own packages in a package.json beside it.
export default async function (build) {
  const { parseListing } = await build.import("./src/parse.js");
  return (page) => parseListing(page.text, page.url);
}
