/** A page is the place of a test. */
export default async function (build) {
  const { loadTests, runTest } = await build.import("./scripts/probe-core/suite.mjs");
  await loadTests();
  return async (page) => {
    await runTest(JSON.parse(page.text));
    return { passed: true };
  };
}
