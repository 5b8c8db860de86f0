import satisfies from "semver/functions/satisfies.js";

export const nodeVersions = "^20.20.0 || >=22.12.0";

/** Why Sweepgate cannot run here, if so. Each would otherwise show much later, as a hang or a missing binary. */
export function unsupportedPlatform(platform: string, node: string): string | undefined {
  if (platform === "win32") {
    return "Sweepgate does not run on Windows itself. Run it in WSL (`wsl --install`), with Node and your project inside that.";
  }
  if (satisfies(node, nodeVersions, { includePrerelease: true })) return undefined;
  return `Sweepgate does not run on Node ${node}. Install 20.20, or 22.12 or later.`;
}
