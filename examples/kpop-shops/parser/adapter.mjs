export default async function (build) {
  const { parseListing } = await build.import("./src/parse.ts");
  return (page) => parseListing(page.params.platform, page.text, page.url);
}
